"""<cbank/cbank.h>, through ctypes, which releases the GIL for every call."""

import ctypes
import os
from collections.abc import Callable
from ctypes import POINTER, Structure, c_char_p, c_int, c_size_t, c_void_p
from functools import lru_cache

from ._errors import from_status
from ._paths import get_library_dir

MODULE = 1
LIBRARY = 2


class Where(Structure):
    _fields_ = (("size", c_size_t), ("place", c_int), ("stream", c_void_p))


class Options(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("name", c_char_p),
        ("bytes", c_size_t),
        ("entry_bytes", c_size_t),
        ("initial", c_void_p),
    )


class Info(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("name", c_char_p),
        ("bytes", c_size_t),
        ("entry_bytes", c_size_t),
        ("copies", c_size_t),
    )


class AttachOptions(Structure):
    _fields_ = (("size", c_size_t), ("kind", c_int), ("handle", c_void_p), ("symbol", c_char_p))


def _load() -> ctypes.CDLL:
    """The runtime that a C++ library has loaded already holds that library's constants."""
    folder = get_library_dir()
    soname = min((name for name in os.listdir(folder) if name.startswith("libcbank.so.")), key=len)
    try:
        return ctypes.CDLL(soname, os.RTLD_NOLOAD)
    except OSError:
        return ctypes.CDLL(os.path.join(folder, soname))


_library = _load()
_library.cbank_error_message.restype = c_char_p
_library.cbank_error_name.restype = c_char_p


def _bind(name: str, *parameters: type) -> Callable[..., int]:
    function = _library[f"cbank_{name}"]
    function.argtypes = parameters
    return function


find = _bind("constant_find", c_char_p, POINTER(c_void_p))
declare = _bind("constant_declare", POINTER(Options), POINTER(c_void_p))
forget = _bind("constant_forget", c_void_p)
describe = _bind("constant_describe", c_void_p, POINTER(Where), POINTER(Info))
assign = _bind("constant_assign", c_void_p, c_void_p, c_size_t, POINTER(Where))
copy = _bind("constant_copy", c_void_p, c_size_t, c_void_p, c_size_t, c_void_p)
read = _bind("constant_read", c_void_p, c_size_t, c_void_p, c_size_t, POINTER(Where))
release = _bind("constant_release", c_void_p, POINTER(Where))
attach = _bind("attachment_begin", c_void_p, POINTER(AttachOptions), POINTER(c_void_p))
detach = _bind("attachment_end", c_void_p)
write = _bind("constant_write", c_void_p, c_size_t, c_void_p, c_size_t, POINTER(Where))

# These take ctypes' own objects and bytes. To convert the arguments would double a call's time.
assign_quickly = _library["cbank_constant_assign"]
begin_lease = _library["cbank_lease_begin"]
end_lease = _library["cbank_lease_end"]

ON_HOST = Where(ctypes.sizeof(Where), 2, None)


@lru_cache(maxsize=256)
def on_stream(stream: int, blocks: bool = False) -> Where:
    return Where(ctypes.sizeof(Where), 3 if blocks else 0, stream)


@lru_cache(maxsize=256)
def pointer_for(stream: int) -> object:
    """To the `Where` of a stream, of which 0 is the legacy one."""
    return ctypes.byref(on_stream(stream))


def check(status: int) -> None:
    if status != 0:
        message = _library.cbank_error_message().decode(errors="replace")
        code = _library.cbank_error_name(status).decode()
        raise from_status(code, message, _library.cbank_error_cuda_status())


def info_of(constant: c_void_p, where: Where) -> Info:
    info = Info(ctypes.sizeof(Info))
    check(describe(constant, where, info))
    return info
