"""Modules, streams and memory, on the GPU or on the simulated driver."""

import ctypes
from ctypes import byref, c_size_t, c_uint64, c_void_p

import numpy as np


def call(name, *arguments):
    found = c_void_p()
    ctypes.CDLL("libcuda.so.1").cuGetProcAddress_v2(name.encode(), byref(found), 12000, c_uint64(0), None)
    assert ctypes.cast(found, ctypes.CFUNCTYPE(ctypes.c_int))(*arguments) == 0, name


def make(name, *arguments):
    made = c_void_p()
    call(name, byref(made), *arguments)
    return made.value


def select(device):
    call("cuCtxSetCurrent", c_void_p(make("cuDevicePrimaryCtxRetain", device)))


def copy(to, source, size, stream=1):
    call("cuMemcpyAsync", c_void_p(to), c_void_p(source), c_size_t(size), c_void_p(stream))
    call("cuStreamSynchronize", c_void_p(stream))


def is_allocated(address):
    kind = ctypes.c_int()
    call("cuPointerGetAttributes", 1, byref(ctypes.c_int(2)), byref(c_void_p(ctypes.addressof(kind))),
         c_void_p(int(address)))
    return kind.value != 0


def new_stream():
    return make("cuStreamCreate", 1)


class CUlibrary(int):
    """As cuda.bindings names its handles."""


class ObjectCode:
    """As cuda.core's. Each argument is a variable's size, or its initial bytes."""

    def __init__(self, **variables):
        lines = [f".const .align 8 .b8 {name}[{len(bytes(value))}] = {{{str(list(bytes(value)))[1:-1]}}};"
                 for name, value in variables.items()]
        ptx = "\n".join([".version 7.0", ".target sm_75", ".address_size 64", *lines]).encode()
        self.handle = CUlibrary(make("cuLibraryLoadData", ptx, None, None, 0, None, None, 0))

    def read(self, name, dtype, stream=1):
        address, size = c_void_p(), c_size_t()
        call("cuLibraryGetGlobal", byref(address), byref(size), c_void_p(self.handle), name.encode())
        out = np.empty(size.value, np.uint8)
        copy(out.ctypes.data, address.value, out.size, stream)
        return out.view(dtype)

    def unload(self):
        call("cuCtxSynchronize")
        call("cuLibraryUnload", c_void_p(self.handle))


class DeviceArray:
    """`view(whole)` of a device copy of `whole`, by `__cuda_array_interface__`."""

    def __init__(self, whole, view=lambda array: array, **members):
        start = make("cuMemAlloc", c_size_t(whole.nbytes))
        copy(start, whole.ctypes.data, whole.nbytes)
        part = view(whole)
        address = start + part.ctypes.data - whole.ctypes.data
        self.__cuda_array_interface__ = part.__array_interface__ | {"data": (address, False)} | members
