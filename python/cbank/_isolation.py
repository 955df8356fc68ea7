"""`isolate`, which puts cbank's layer in front of the driver, and `Bank`."""

import atexit
import ctypes
import os
import subprocess
import threading
import weakref
from collections.abc import Iterable
from typing import NoReturn, final

from ._errors import ArgumentError, DeviceError
from ._paths import COMMAND

_setting_up = threading.Lock()


def isolate(*, constants: Iterable[str] = (), shared: Iterable[str] = ()) -> None:
    """Gives each thread its own value of the variables that a call uploads for its own kernels.

    Call it before anything loads CUDA. It also covers the processes that this one starts.
    `constants` are patterns of more variables to isolate, and `shared` of those to leave alone.
    """
    patterns = {"constant": _patterns("constants", constants), "shared": _patterns("shared", shared)}
    with _setting_up:
        if _driver() is not None:
            _require_same(patterns)
            return
        path, *variables = _ask_command(patterns)
        for variable in variables:
            name, _, value = variable.partition(b"=")
            os.environb[name] = value
        layer = ctypes.CDLL(os.fsdecode(path))
        atexit.register(layer.cbank_layer_tell_of_unmatched)


@final
class Bank:
    """Values of its own, for an object that would overwrite another's. It needs `isolate` first.

    In `with bank:`, what this thread uploads becomes the bank's own, and its kernels read that.
    """

    def __init__(self) -> None:
        layer = _driver()
        if layer is None or not hasattr(layer, "cbank_layer_bank_create"):
            raise DeviceError("cbank.Bank: call cbank.isolate() first, before anything loads CUDA")
        self._layer = layer
        layer.cbank_layer_bank_create.restype = ctypes.c_void_p
        self._handle = ctypes.c_void_p(layer.cbank_layer_bank_create())
        weakref.finalize(self, layer.cbank_layer_bank_destroy, self._handle).atexit = False  # type: ignore[misc]

    def __enter__(self) -> "Bank":
        self._layer.cbank_layer_bank_enter(self._handle)
        _entered.append(self)
        return self

    def __exit__(self, *_: object) -> None:
        if not self._layer.cbank_layer_bank_leave(self._handle):
            raise DeviceError("cbank.Bank: its block has ended on another thread than it began on")
        _entered.remove(self)

    def __reduce__(self) -> NoReturn:
        raise ArgumentError("cbank.Bank: it belongs to this process, and cannot be copied or pickled")


_entered: list[Bank] = []
"""Keeps a bank alive while any thread is in it."""


def _driver() -> ctypes.CDLL | None:
    """What the process has loaded under the driver's name: the driver, or the layer."""
    try:
        return ctypes.CDLL("libcuda.so.1", os.RTLD_NOLOAD)
    except OSError:
        return None


def _patterns(name: str, given: Iterable[str]) -> list[str]:
    patterns = [given] if isinstance(given, str) else list(given)
    if not all(isinstance(pattern, str) and "\0" not in pattern for pattern in patterns):
        raise ArgumentError(f"cbank.isolate: {name}= takes strings, such as 'grid::*'")
    return patterns


def _require_same(patterns: dict[str, list[str]]) -> None:
    """The layer may be there already, from the command, a parent process or an earlier call."""
    if not hasattr(_driver(), "cbank_layer_obstacle"):
        raise DeviceError(
            "cbank.isolate: CUDA is loaded already. Call this before importing the packages that "
            "use the GPU, or run the program under `cbank isolate`"
        )
    for option, variable in (("constant", "CBANK_LAYER_CONSTANTS"), ("shared", "CBANK_LAYER_SHARED")):
        missing = set(patterns[option]) - set(os.environ.get(variable, "").splitlines())
        if missing:
            raise ArgumentError(
                f"cbank.isolate: isolation has begun already, without {sorted(missing)}. Give every "
                "pattern to the first call, or to the command"
            )


def _ask_command(patterns: dict[str, list[str]]) -> list[bytes]:
    """The layer's path, and then the variables of its environment."""
    options = [f"--{option}={pattern}" for option, given in patterns.items() for pattern in given]
    try:
        done = subprocess.run(
            [COMMAND, "isolate", "--environment", *options],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
        )
    except OSError as problem:
        raise DeviceError(f"cbank.isolate: {problem}") from problem
    if done.returncode != 0:
        cause = done.stderr.decode(errors="replace").strip().removeprefix("cbank: ")
        raise DeviceError(f"cbank.isolate: {cause}")
    return done.stdout.split(b"\0")[:-1]
