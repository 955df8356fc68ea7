"""The exceptions, and which one each status of the C interface becomes."""


class Error(Exception):
    """Everything that cbank raises. The message names the call, the constant and the cause."""

    code = "invalid_argument"
    """The kind of failure, as `cbank::errc` names it."""
    cuda_status = 0
    """The nearest `cudaError_t`, if the library or the driver gave one."""


class ArgumentError(Error, ValueError):
    """A value, type, stream or module does not fit."""


class NotFoundError(Error, LookupError):
    """No such constant or variable, or its library or module has been unloaded."""


class DeviceError(Error, RuntimeError):
    """There is no GPU, CUDA has failed, or a lease, a graph or a bank forbids the call."""

    code = "cuda"


class InputError(Error):
    """`check` or `ls` could not read a file, or was given a bad option."""


class Refusal(Exception):
    """A cause, which the caller that knows the constant turns into an `Error`."""

    def __init__(self, cause: str, code: str = "invalid_argument", cuda_status: int = 0) -> None:
        super().__init__(cause)
        self.code = code
        self.cuda_status = cuda_status

    def to_error(self, call: str, name: object) -> Error:
        return _error(self.code, f"cbank.{call}({name}): {self}", self.cuda_status)


def from_status(code: str, message: str, cuda_status: int) -> Error:
    return _error(code, message.replace("cbank::", "cbank.", 1), cuda_status)


def _error(code: str, message: str, cuda_status: int) -> Error:
    error: Error
    if code in ("not_enrolled", "unknown_name"):
        error = NotFoundError(message)
    elif code in ("invalid_argument", "out_of_range", "layout_mismatch", "type_conflict", "overlap"):
        error = ArgumentError(message)
    else:
        error = DeviceError(message)
    error.code = code
    error.cuda_status = cuda_status
    return error
