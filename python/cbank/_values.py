"""Writes and reads of a constant or table, whole or in part."""

import math
import operator
from ctypes import c_size_t, c_void_p
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from . import _arrays, _convert, _driver, _native, _streams
from ._errors import Refusal

_ndarray = np.ndarray
_readers = _streams.readers
_assign = _native.assign_quickly
_pointer_for = _native.pointer_for


class Value:
    """What a constant and a part of one have in common."""

    def _describe(
        self,
        name: str,
        handle: c_void_p,
        dtype: np.dtype[Any],
        shape: tuple[int, ...],
        offset: int | None = None,
    ) -> None:
        """`shape` begins with ANY_LENGTH for a table. `offset` is None for the whole."""
        self._name = name
        self._handle = handle
        self._dtype = dtype
        self._shape = shape
        self._offset = offset
        self._is_table = shape[:1] == (_convert.ANY_LENGTH,)
        self._size = dtype.itemsize * math.prod(shape[self._is_table :])
        self._whole_size = c_size_t(self._size) if offset is None else None

    @property
    def name(self) -> str:
        return self._name

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._dtype

    @property
    def shape(self) -> tuple[int, ...]:
        """For a table, that of one entry."""
        return self._shape[self._is_table :]

    def set(self, value: object, stream: object = None) -> None:
        """Writes every copy on the current device.

        `value` is converted to the constant's type, or refused. Host memory is free again on return.
        With a stream, the write is queued there. Without one, it comes after the work in the thread's
        current streams, and has arrived on return; under capture it is queued.
        """
        # The commonest case, which takes as long as CuPy's own copy only if it is this short.
        if (
            type(value) is _ndarray
            and value.shape == self._shape
            and value.dtype is self._dtype
            and (size := self._whole_size) is not None
            and (reader := _readers.get(type(stream))) is not None
        ):
            if status := _assign(self._handle, value.tobytes(), size, _pointer_for(reader(stream))):
                _native.check(status)
            return
        try:
            where = _where(stream)
            if _arrays.is_foreign(value):
                self._set_foreign(value, where, stream is None)
            else:
                self._set_converted(value, where)
        except Refusal as refusal:
            raise refusal.to_error("set", self._name) from refusal.__cause__

    def _set_converted(self, value: object, where: _native.Where) -> None:
        data = _convert.converted(value, self._dtype, self._shape)
        # For a small array, a copy is quicker than to ask for its address.
        source = data.tobytes() if data.nbytes <= 4096 else data.ctypes.data
        if self._offset is None:
            _native.check(_native.assign(self._handle, source, data.nbytes, where))
        else:
            _native.check(_native.write(self._handle, self._offset, source, data.nbytes, where))

    def _set_foreign(self, value: object, where: _native.Where, blocks: bool) -> None:
        on = where.stream
        # An empty copy starts CUDA on this thread, and checks the stream.
        _native.check(_native.copy(self._handle, 0, None, 0, on))
        array = _arrays.describe(value, on)
        _convert.require_shape(array.shape, self._shape)
        capturing = array.on_device and _driver.is_capturing(on)
        if array.on_device and array.is_laid_out_as(self._dtype) and not self._is_table:
            offset = self._offset or 0
            _native.check(_native.copy(self._handle, offset, array.address, self._size, on))
            # Its library may give the memory out again as soon as its own stream allows.
            library = type(value).__module__.partition(".")[0]
            if not capturing and (blocks or _streams.current_in(library) != on):
                _driver.wait_for(on)
        elif capturing:
            raise Refusal(
                "this device array must pass through the host, which a graph cannot capture",
                "capture",
            )
        else:
            self._set_converted(array.to_host(on), where)

    def get(self, stream: object = None) -> NDArray[Any]:
        """Waits for the stream, and returns the current device's value as a new array."""
        where = self._where("get", stream)
        out = np.empty(self._shape_at(where), self._dtype)
        offset = self._offset or 0
        _native.check(_native.read(self._handle, offset, out.ctypes.data, out.nbytes, where))
        return out

    def _shape_at(self, where: _native.Where) -> tuple[int, ...]:
        if not self._is_table:
            return self._shape
        return (_native.info_of(self._handle, where).bytes // self._size, *self._shape[1:])

    def _where(self, call: str, stream: object) -> _native.Where:
        try:
            return _where(stream)
        except Refusal as refusal:
            raise refusal.to_error(call, self._name) from None

    def __getitem__(self, key: object) -> "Part":
        """Some bytes that lie together: a field by its name, or elements and rows as in NumPy."""
        name = f"{self._name}[{_spelled(key)}]"
        try:
            dtype, shape, offset = self._field(key) if isinstance(key, str) else self._elements(key)
        except Refusal as refusal:
            raise refusal.to_error("Part", name) from None
        part = Part(self)
        part._describe(name, self._handle, dtype, shape, (self._offset or 0) + offset)
        return part

    def _field(self, name: str) -> tuple[np.dtype[Any], tuple[int, ...], int]:
        fields: dict[str, Any] = dict(self._dtype.fields or {})
        if name not in fields:
            raise Refusal(f"its fields are {tuple(fields)}" if fields else "it has no fields")
        if self._shape:
            raise Refusal(
                f"this field of every element does not lie together; name one, as in [0][{name!r}]"
            )
        return fields[name][0].base, fields[name][0].shape, fields[name][1]

    def _elements(self, key: object) -> tuple[np.dtype[Any], tuple[int, ...], int]:
        keys = key if isinstance(key, tuple) else (key,)
        if len(keys) > len(self._shape):
            raise Refusal(f"its shape is {self.shape}", "out_of_range")
        offset = 0
        shape: list[int] = []
        for axis, extent in enumerate(self._shape):
            index = keys[axis] if axis < len(keys) else slice(None)
            first, count = _run_of(index, extent)
            if count != extent and math.prod(shape) > 1:
                raise Refusal("these elements do not lie together; write each row by itself")
            offset += first * self._dtype.itemsize * math.prod(self._shape[axis + 1 :])
            if isinstance(index, slice):
                shape.append(count)
        return self._dtype, tuple(shape), offset

    def __iter__(self) -> NoReturn:
        raise TypeError(f"{self._name} lives on the device: iterate over its get()")

    def __reduce__(self) -> NoReturn:
        raise Refusal(
            "it belongs to this process and its modules, and cannot be copied or pickled"
        ).to_error(type(self).__name__, self._name)


class Part(Value):
    """What indexing a constant or table gives. A `set` of it leaves the rest as it is."""

    def __init__(self, whole: Value) -> None:
        self._whole = whole

    def __repr__(self) -> str:
        return f"<cbank.Part {self._name}, {self._dtype!r}, shape={self._shape}>"


def _where(stream: object) -> _native.Where:
    if stream is None:
        return _native.on_stream(_streams.by_default(), True)
    return _native.on_stream(_streams.handle_of(stream))


def _run_of(index: Any, extent: int) -> tuple[int, int]:
    """The first element and their number. Unlike in NumPy, a slice past the end is an error."""
    is_slice = isinstance(index, slice)
    try:
        if isinstance(index, bool) or (is_slice and index.step not in (None, 1)):
            raise TypeError
        given = (index.start or 0, extent if index.stop is None else index.stop) if is_slice else (index,)
        bounds = [operator.index(bound) for bound in given]
    except TypeError:
        raise Refusal("an index is an integer, a slice without a step, or a field's name") from None
    if extent == _convert.ANY_LENGTH:
        if min(bounds) < 0:
            raise Refusal("a table's length can change, so count from its start and give the end")
        extent = 1 << 40
    bounds = [bound + extent if bound < 0 else bound for bound in bounds]
    first, end = bounds[0], bounds[1] if is_slice else bounds[0] + 1
    if not 0 <= first <= end <= extent:
        raise Refusal(f"that is outside its {extent:,} elements", "out_of_range")
    return first, end - first


def _spelled(key: object) -> str:
    if isinstance(key, tuple):
        return ", ".join(map(_spelled, key))
    if isinstance(key, slice):
        bounds = [key.start, key.stop] + [key.step] * (key.step is not None)
        return ":".join("" if bound is None else str(bound) for bound in bounds)
    return repr(key) if isinstance(key, str) else str(key)
