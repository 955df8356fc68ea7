"""Constants and tables, as Python sees them."""

import ctypes
import math
import operator
import threading
import weakref
from collections.abc import Iterable
from ctypes import c_void_p
from typing import Any, NoReturn, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _arrays, _convert, _driver, _modules, _native, _streams
from ._errors import ArgumentError, Refusal

ShapeLike = SupportsIndex | Iterable[SupportsIndex]
_Links = dict[tuple[int, str | None], tuple[c_void_p, object]]

_BANK_BYTES = 65536
# A C++ constant outlives what `find` gives, and so do its attachments.
_found: dict[int | None, tuple[_Links, threading.Lock]] = {}


class Constant:
    """One value on each device, which every attached module's variable of this name holds.

    Two constants of one name have nothing in common. `dtype` and `shape` describe the variable's type.
    """

    def __init__(self, name: str, dtype: DTypeLike, shape: ShapeLike = ()) -> None:
        try:
            self._describe(name, dtype, shape)
            options = _native.Options(ctypes.sizeof(_native.Options), _encoded(name))
            if self._size > _BANK_BYTES:
                raise Refusal(
                    f"{self._size:,} bytes pass the limit of {_BANK_BYTES:,}; use a cbank.Table "
                    "of smaller entries",
                    "out_of_range",
                )
        except Refusal as refusal:
            raise refusal.about(type(self).__name__, name) from None
        setattr(options, "entry_bytes" if isinstance(self, Table) else "bytes", self._size)
        _native.check(_native.declare(options, self._handle))
        ending = weakref.finalize(self, _end, self._handle, self._links)
        ending.atexit = False  # type: ignore[misc]

    def _describe(self, name: str, dtype: DTypeLike, shape: ShapeLike) -> None:
        self._name = name
        self._dtype, inner = _convert.element_type(dtype)
        self._shape = _extents(shape) + inner
        self._size = self._dtype.itemsize * math.prod(self._shape)
        if self._size == 0:
            raise Refusal("its type has no bytes")
        self._value_shape = (
            (_convert.ANY_LENGTH, *self._shape) if isinstance(self, Table) else self._shape
        )
        self._handle = c_void_p()
        self._links: _Links = {}
        self._lock = threading.Lock()

    @property
    def name(self) -> str:
        return self._name

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._dtype

    @property
    def shape(self) -> tuple[int, ...]:
        """For a table, that of one entry."""
        return self._shape

    def attach(
        self, module: object, symbol: str | None = None, *, kind: _modules.Kind | None = None
    ) -> None:
        """Makes the module's variable one more copy, and fills it. This waits for the device.

        `module` is CuPy's RawModule or RawKernel, cuda.core's ObjectCode, a CUmodule or a CUlibrary,
        or an integer of the given `kind`. It is kept alive. `symbol` is the variable's name in it.
        """
        try:
            loaded = _modules.loaded(module, kind)
            options = _native.AttachOptions(
                ctypes.sizeof(_native.AttachOptions),
                loaded.kind,
                loaded.handle,
                None if symbol is None else _encoded(symbol),
            )
        except Refusal as refusal:
            raise refusal.about("attach", self._name) from None
        key = loaded.handle, symbol
        with self._lock:
            if key in self._links:
                if self._links[key][1] is not None:
                    return
                # The raw handle may be that of a new module by now.
                _native.check(_native.detach(self._links.pop(key)[0]))
            link = c_void_p()
            try:
                _native.check(_native.attach(self._handle, options, link))
            except ArgumentError as error:
                if (
                    error.code == "layout_mismatch"
                    and self._dtype.names
                    and not self._dtype.isalignedstruct
                ):
                    error.args = (f"{error}. A struct has padding: make the dtype with align=True",)
                raise
            self._links[key] = link, loaded.owner

    def detach(self, module: object, *, kind: _modules.Kind | None = None) -> None:
        """Stops writing the module's copy, and lets go of it. This waits for the device."""
        with self._lock:
            try:
                handle = _modules.loaded(module, kind).handle
                keys = [key for key in self._links if key[0] == handle]
                if not keys:
                    raise Refusal("this module is not attached")
            except Refusal as refusal:
                raise refusal.about("detach", self._name) from None
            for key in keys:
                link, _owner = self._links.pop(key)
                _native.check(_native.detach(link))

    def set(self, value: object, stream: object = None) -> None:
        """Writes every copy on the current device, in the stream's order.

        `value` is converted to the constant's type, or refused. Host memory is free again on return.
        Without a stream, this uses that of the thread's lease, or CuPy's or PyTorch's current one.
        """
        try:
            on = _streams.handle_of(stream)
            if (
                type(value) is np.ndarray
                and value.shape == self._value_shape
                and value.dtype == self._dtype
            ):
                data = value.tobytes()
                if status := _native.assign(self._handle, data, len(data), _native.on_stream(on)):
                    _native.check(status)
            elif _arrays.is_foreign(value):
                self._set_foreign(value, on)
            else:
                self._set_converted(value, on)
        except Refusal as refusal:
            raise refusal.about("set", self._name) from refusal.__cause__

    def _set_converted(self, value: object, on: int) -> None:
        array = _convert.converted(value, self._dtype, self._value_shape)
        _native.check(
            _native.assign(self._handle, array.ctypes.data, array.nbytes, _native.on_stream(on))
        )

    def _set_foreign(self, value: object, on: int) -> None:
        # An empty copy starts CUDA on this thread, and checks the stream.
        _native.check(_native.copy(self._handle, 0, None, 0, on))
        array = _arrays.describe(value, on)
        _convert.require_shape(array.shape, self._value_shape)
        capturing = array.on_device and _driver.is_capturing(on)
        if array.on_device and array.is_laid_out_as(self._dtype) and not isinstance(self, Table):
            _native.check(_native.copy(self._handle, 0, array.address, self._size, on))
            # Its library may give the memory out again as soon as its own stream allows.
            if (
                not capturing
                and _streams.current_in(type(value).__module__.partition(".")[0]) != on
            ):
                _driver.wait_for(on)
        elif capturing:
            raise Refusal(
                "this device array must pass through the host, which a graph cannot capture",
                "capture",
            )
        else:
            self._set_converted(array.to_host(on), on)

    def get(self, stream: object = None) -> NDArray[Any]:
        """Waits for the stream, and returns the current device's value as a new array."""
        where = self._where("get", stream)
        rows = (
            (_native.info_of(self._handle, where).bytes // self._size,)
            if isinstance(self, Table)
            else ()
        )
        out = np.empty(rows + self._shape, self._dtype)
        _native.check(_native.read(self._handle, 0, out.ctypes.data, out.nbytes, where))
        return out

    def _where(self, call: str, stream: object) -> _native.Where:
        try:
            return _native.on_stream(_streams.handle_of(stream))
        except Refusal as refusal:
            raise refusal.about(call, self._name) from None

    def __repr__(self) -> str:
        return f"cbank.{type(self).__name__}({self._name!r}, {self._dtype!r}, shape={self._shape})"

    def __reduce__(self) -> NoReturn:
        raise Refusal(
            "it belongs to this process and its modules, and cannot be copied or pickled"
        ).about(type(self).__name__, self._name)


class Table(Constant):
    """A `CBANK_TABLE` or `CBANK_BUFFER`: any number of entries, each of `dtype` and `shape`."""

    def release(self, stream: object = None) -> None:
        """Waits for the device, empties the table there, and frees its storage."""
        _native.check(_native.release(self._handle, self._where("release", stream)))


def find(name: str, dtype: DTypeLike | None = None, shape: ShapeLike | None = None) -> Constant:
    """A constant or table of a loaded C++ library that links `libcbank.so`, by its qualified name.

    Without a dtype its value is bytes. Without a shape it is one element, or a row of as many as fit.
    """
    handle = c_void_p()
    try:
        _native.check(_native.find(_encoded(name), handle))
        info = _native.info_of(handle, _native.ON_HOST)
        size = info.entry_bytes or info.bytes
        if shape is None:
            element, inner = _convert.element_type(np.uint8 if dtype is None else dtype)
            count = size // max(element.itemsize * math.prod(inner), 1)
            shape = () if count <= 1 and dtype is not None else count
        found: Constant = object.__new__(Table if info.entry_bytes else Constant)
        found._describe(info.name.decode(), np.uint8 if dtype is None else dtype, shape)
        if found._size != size:
            raise Refusal(
                f"{'an entry' if info.entry_bytes else 'it'} has {size} bytes, but {found.dtype} of "
                f"shape {found.shape} has {found._size}",
                "layout_mismatch",
            )
    except Refusal as refusal:
        raise refusal.about("find", name) from None
    found._handle = handle
    found._links, found._lock = _found.setdefault(handle.value, (found._links, found._lock))
    return found


def _end(handle: c_void_p, links: _Links) -> None:
    """In this order nothing calls CUDA, which a collection must not do."""
    _native.forget(handle)
    for link, _owner in links.values():
        _native.detach(link)
    links.clear()


def _encoded(name: object) -> bytes:
    if not isinstance(name, str) or not name or not name.isprintable():
        raise Refusal(f"{name!r} is not the name of a variable")
    return name.encode()


def _extents(shape: ShapeLike) -> tuple[int, ...]:
    try:
        extents = tuple(map(operator.index, shape if isinstance(shape, Iterable) else (shape,)))
    except TypeError:
        extents = (0,)
    if any(extent < 1 for extent in extents):
        raise Refusal(f"the shape must be positive integers, not {shape!r}")
    return extents
