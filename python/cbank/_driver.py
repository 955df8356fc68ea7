"""The few calls of the CUDA driver that device arrays and current streams need."""

import ctypes
from ctypes import byref, c_int, c_size_t, c_uint, c_uint64, c_void_p
from functools import cache
from typing import Any

from ._errors import Refusal

_MEMORY_TYPE = 2
_IS_MANAGED = 8
_DEVICE_ORDINAL = 9
_ON_DEVICE = 2
_RELAXED = 2


@cache
def _entry_point(name: str) -> Any:
    found = c_void_p()
    ctypes.CDLL("libcuda.so.1").cuGetProcAddress_v2(
        name.encode(), byref(found), 12000, c_uint64(0), None
    )
    return ctypes.cast(found, ctypes.CFUNCTYPE(c_int))


def _call(name: str, *arguments: object) -> None:
    if status := _entry_point(name)(*arguments):
        raise Refusal(f"{name} failed with CUDA error {status}", "cuda", status)


def require_current(device: int) -> None:
    current = c_int()
    _call("cuCtxGetDevice", byref(current))
    if device != current.value:
        raise Refusal(f"the array is on device {device}, but device {current.value} is current")


def require_reachable(address: int) -> None:
    kind, managed, device = answers = c_int(), c_int(), c_int()
    _call(
        "cuPointerGetAttributes",
        c_uint(3),
        (c_int * 3)(_MEMORY_TYPE, _IS_MANAGED, _DEVICE_ORDINAL),
        (c_void_p * 3)(*map(ctypes.addressof, answers)),
        c_void_p(address),
    )
    if kind.value == 0:
        raise Refusal("CUDA does not know the array's memory; it may have been freed")
    if kind.value == _ON_DEVICE and not managed.value:
        require_current(device.value)


def _capture_status(stream: int) -> int | None:
    """None if the stream cannot be used now: without a context, or beside another's capture."""
    status = c_int()
    failed = _entry_point("cuStreamIsCapturing")(c_void_p(stream), byref(status))
    return None if failed else status.value


def is_capturing(stream: int) -> bool:
    return bool(_capture_status(stream))


def wait_for(stream: int) -> None:
    """It leaves other threads' captures valid."""
    mode = c_int(_RELAXED)
    _call("cuThreadExchangeStreamCaptureMode", byref(mode))
    try:
        _call("cuStreamSynchronize", c_void_p(stream))
    finally:
        _call("cuThreadExchangeStreamCaptureMode", byref(mode))


def wait_where_possible(streams: list[int]) -> None:
    for stream in streams:
        if _capture_status(stream) == 0:
            wait_for(stream)


def download(out: int, address: int, size: int, stream: int) -> None:
    _call("cuMemcpyAsync", c_void_p(out), c_void_p(address), c_size_t(size), c_void_p(stream))
    wait_for(stream)
