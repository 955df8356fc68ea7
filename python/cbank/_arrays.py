"""Other libraries' arrays, which arrive by DLPack or by `__cuda_array_interface__`."""

import ctypes
import math
from ctypes import (
    POINTER,
    Structure,
    c_char_p,
    c_int32,
    c_int64,
    c_uint8,
    c_uint16,
    c_uint32,
    c_uint64,
    c_void_p,
)
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _driver
from ._errors import Refusal

_ON_HOST = (1, 3)  # DLPack's numbers for plain and for pinned memory.
_ON_GPU = 2
_MANAGED = 13
_TYPE_CODES = {0: "i", 1: "u", 2: "f", 5: "c", 6: "b"}
_BFLOAT16 = (4, 16)


class _Tensor(Structure):
    """DLPack's DLTensor."""

    _fields_ = (
        ("data", c_void_p),
        ("device_type", c_int32),
        ("device", c_int32),
        ("ndim", c_int32),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("offset", c_uint64),
    )


class _VersionedTensor(Structure):
    """DLPack's DLManagedTensorVersioned."""

    _fields_ = (
        ("major", c_uint32),
        ("minor", c_uint32),
        ("manager", c_void_p),
        ("deleter", c_void_p),
        ("flags", c_uint64),
        ("tensor", _Tensor),
    )


_name_of_capsule = ctypes.PYFUNCTYPE(c_char_p, ctypes.py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi)
)
_open_capsule = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class Foreign(NamedTuple):
    address: int
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    on_device: bool
    owner: object
    is_bfloat16: bool = False
    """NumPy has no such type, so `dtype` is that of its bits."""

    def is_laid_out_as(self, dtype: np.dtype[Any]) -> bool:
        packed = _packed_strides(self.shape, dtype.itemsize)
        return (
            self.dtype == dtype
            and not self.is_bfloat16
            and all(
                length == 1 or ours == theirs
                for length, ours, theirs in zip(self.shape, packed, self.strides)
            )
        )

    def to_host(self, stream: int) -> NDArray[Any]:
        out = np.empty(self.shape, self.dtype)
        if out.size != 0:
            self._gather(out, self.address, stream)
        return (
            np.asarray(out.astype(np.uint32) << np.uint32(16)).view(np.float32)
            if self.is_bfloat16
            else out
        )

    def _gather(self, out: NDArray[Any], address: int, stream: int) -> None:
        """Copies the whole span of the elements at once. A span that is mostly gaps goes in halves."""
        reaches = [(length - 1) * stride for length, stride in zip(out.shape, self.strides)]
        before = -sum(reach for reach in reaches if reach < 0)
        size = sum(map(abs, reaches)) + out.itemsize
        if size > 4 * out.nbytes + (1 << 16):
            axis = int(np.argmax(np.abs(reaches)))
            first, second = np.array_split(out, 2, axis)
            self._gather(first, address, stream)
            self._gather(second, address + first.shape[axis] * self.strides[axis], stream)
            return
        raw = np.empty(size, np.uint8)
        if self.on_device:
            _driver.download(raw.ctypes.data, address - before, size, stream)
        else:
            ctypes.memmove(raw.ctypes.data, address - before, size)
        out[...] = np.ndarray(out.shape, self.dtype, raw, before, self.strides)


def is_foreign(value: object) -> bool:
    kind = type(value)
    return not isinstance(value, np.ndarray) and (
        hasattr(kind, "__dlpack__")
        or hasattr(kind, "__cuda_array_interface__")
        or "__cuda_array_interface__" in getattr(value, "__dict__", ())
    )


def describe(value: Any, stream: int) -> Foreign:
    """Also orders `stream` after the work that fills a device array."""
    try:
        # DLPack has no structured types.
        is_structured = getattr(getattr(value, "dtype", None), "names", None) is not None
        if hasattr(value, "__dlpack__") and not is_structured:
            array = _from_dlpack(value, stream)
        else:
            array = _from_interface(value, stream)
    except (AttributeError, BufferError, KeyError, RuntimeError, TypeError, ValueError) as problem:
        raise Refusal(f"the {type(value).__name__} cannot be exported: {problem}") from problem
    if array.on_device and math.prod(array.shape) != 0:
        _driver.require_reachable(array.address)
    return array


def _packed_strides(shape: tuple[int, ...], itemsize: int) -> tuple[int, ...]:
    return tuple(itemsize * math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


def _export(value: Any, options: dict[str, object]) -> object:
    # PyTorch exports the bytes of such a view, and leaves out that they are to be negated.
    for resolve in ("resolve_conj", "resolve_neg"):
        if hasattr(value, resolve):
            value = getattr(value, resolve)()
    try:
        # Only DLPack 1 can say that an array is read-only.
        return value.__dlpack__(max_version=(1, 0), **options)
    except TypeError:
        return value.__dlpack__(**options)


def _tensor_in(capsule: object) -> _Tensor:
    name = _name_of_capsule(capsule)
    if name != b"dltensor_versioned":
        return _Tensor.from_address(_open_capsule(capsule, b"dltensor"))
    versioned = _VersionedTensor.from_address(_open_capsule(capsule, name))
    if versioned.major != 1:
        raise Refusal(f"the array has version {versioned.major} of DLPack, and cbank knows 1")
    tensor: _Tensor = versioned.tensor
    return tensor


def _from_dlpack(value: Any, stream: int) -> Foreign:
    place, device = value.__dlpack_device__()
    if place == _ON_GPU:
        _driver.require_current(device)
    elif place not in (*_ON_HOST, _MANAGED):
        raise Refusal(
            f"the array is neither on the host nor on a CUDA device (DLPack device {int(place)})"
        )
    # A capsule that nobody renames frees its tensor when it goes.
    capsule = _export(value, {} if place in _ON_HOST else {"stream": stream})
    tensor = _tensor_in(capsule)
    is_bfloat16 = (tensor.code, tensor.bits) == _BFLOAT16
    code = "u" if is_bfloat16 else _TYPE_CODES.get(tensor.code)
    if code is None or tensor.lanes != 1 or tensor.bits % 8 != 0:
        raise Refusal(f"NumPy has no type for the array's elements (DLPack type {tensor.code})")
    dtype = np.dtype(f"{code}{tensor.bits // 8}")
    shape = tuple(tensor.shape[: tensor.ndim])
    # CuPy divides a negative stride as an unsigned number, and a product in 64 bits undoes that.
    strides = (
        tuple(c_int64(step * dtype.itemsize).value for step in tensor.strides[: tensor.ndim])
        if tensor.strides
        else _packed_strides(shape, dtype.itemsize)
    )
    return Foreign(
        (tensor.data or 0) + tensor.offset,
        dtype,
        shape,
        strides,
        place not in _ON_HOST,
        capsule,
        is_bfloat16,
    )


def _from_interface(value: Any, stream: int) -> Foreign:
    face = value.__cuda_array_interface__
    if face.get("mask") is not None:
        raise Refusal("the array has a mask")
    dtype = np.dtype(face["typestr"])
    if dtype.kind == "V" and "descr" in face:
        dtype = np.lib.format.descr_to_dtype(face["descr"])
    if dtype.hasobject:
        raise Refusal("the array holds Python objects")
    shape = tuple(face["shape"])
    if face.get("stream") not in (None, stream):
        _driver.wait_for(face["stream"])
    strides = tuple(face.get("strides") or _packed_strides(shape, dtype.itemsize))
    return Foreign(face["data"][0], dtype, shape, strides, True, value)
