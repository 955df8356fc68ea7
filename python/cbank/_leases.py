"""`lease`, as a context manager."""

from ctypes import byref, c_size_t, c_void_p

from . import _native, _streams
from ._constants import Constant
from ._errors import Refusal

_this_thread = _streams.this_thread


class lease:  # It is used as a function, like contextlib's.
    """Gives this thread and stream the sole right to write the constants on the current device.

    It blocks until earlier holders have let go. The stream then waits for their work; no thread
    waits for the GPU. In the block, a call without a stream uses this one.
    """

    __slots__ = ("_constants", "_held", "_stream")

    def __init__(self, stream: object, *constants: Constant) -> None:
        self._stream = stream
        self._constants = constants

    def __enter__(self) -> None:
        constants = self._constants
        try:
            if len(constants) == 1 and isinstance(constants[0], Constant):
                handles: object = byref(constants[0]._handle)
            elif constants and all(isinstance(constant, Constant) for constant in constants):
                handles = (c_void_p * len(constants))(*(constant._handle for constant in constants))
            else:
                raise Refusal("it takes a stream, and then one or more whole constants")
            on = _streams.by_default() if self._stream is None else _streams.handle_of(self._stream)
        except Refusal as refusal:
            raise self._error(refusal) from None
        held = c_void_p()
        try:
            # Ctrl-C during the wait is raised as soon as the call returns.
            if status := _native.begin_lease(
                handles, c_size_t(len(constants)), c_void_p(on), byref(held)
            ):
                _native.check(status)
        except BaseException:
            _native.end_lease(held)
            raise
        self._held = held
        _this_thread.leased = on
        _this_thread.has_omitted_stream = False

    def __exit__(self, *_: object) -> None:
        try:
            if _this_thread.has_omitted_stream:
                _streams.wait_for_unleased_streams()
        except Refusal as refusal:
            raise self._error(refusal) from None
        finally:
            _this_thread.leased = None
            if status := _native.end_lease(self._held):
                _native.check(status)

    def _error(self, refusal: Refusal) -> Exception:
        names = [constant.name for constant in self._constants if isinstance(constant, Constant)]
        return refusal.to_error("lease", ", ".join(names))
