"""Constants and tables, as Python sees them."""

import ctypes
import math
import operator
import weakref
from collections.abc import Iterable
from ctypes import c_void_p
from typing import SupportsIndex

import numpy as np
from numpy.typing import DTypeLike

from . import _convert, _modules, _native
from ._attachments import Attachments, Declaration
from ._errors import ArgumentError, Refusal
from ._values import Value

ShapeLike = SupportsIndex | Iterable[SupportsIndex]

_BANK_BYTES = 65536
# A C++ constant outlives what `find` gives, and so do its attachments.
_found: dict[int | None, Attachments] = {}


class Constant(Value):
    """One value on each device, which every attached module's variable of this name holds.

    Two constants of one name have nothing in common. `dtype` and `shape` describe the variable's type.
    """

    def __init__(self, name: str, dtype: DTypeLike, shape: ShapeLike = ()) -> None:
        try:
            self._take_type(name, dtype, shape)
            options = _native.Options(ctypes.sizeof(_native.Options), _encoded(name))
            if self._size > _BANK_BYTES:
                raise Refusal(
                    f"{self._size:,} bytes pass the limit of {_BANK_BYTES:,}; use a cbank.Table "
                    "of smaller entries",
                    "out_of_range",
                )
        except Refusal as refusal:
            raise refusal.to_error(type(self).__name__, name) from None
        setattr(options, "entry_bytes" if self._is_table else "bytes", self._size)
        declaration = Declaration(options)
        self._handle = declaration.handle
        self._modules = Attachments(self._handle, declaration if self._is_table else None)
        ending = weakref.finalize(self, self._modules.end, declaration)
        ending.atexit = False  # type: ignore[misc]

    def _take_type(self, name: str, dtype: DTypeLike, shape: ShapeLike) -> None:
        element, inner = _convert.element_type(dtype)
        rows = (_convert.ANY_LENGTH,) if isinstance(self, Table) else ()
        self._describe(name, c_void_p(), element, rows + _extents(shape) + inner)
        if self._size == 0:
            raise Refusal("its type has no bytes")

    def attach(
        self, module: object, symbol: str | None = None, *, kind: _modules.Kind | None = None
    ) -> None:
        """Makes the module's variable one more copy, and fills it. This waits for the device.

        `module` is CuPy's RawModule or RawKernel, Numba's kernel, cuda.core's ObjectCode, a CUmodule
        or a CUlibrary, or an integer of the given `kind`. It is kept alive. `symbol` is the
        variable's name in it.
        """
        try:
            for loaded in _modules.all_loaded(module, kind):
                self._modules.add(loaded, _encoded(self._name if symbol is None else symbol))
        except Refusal as refusal:
            raise refusal.to_error("attach", self._name) from None
        except ArgumentError as error:
            is_packed = self._dtype.names and not self._dtype.isalignedstruct
            if error.code == "layout_mismatch" and is_packed:
                error.args = (f"{error}. A struct has padding: make the dtype with align=True",)
            raise

    def detach(self, module: object, *, kind: _modules.Kind | None = None) -> None:
        """Stops writing the module's copy, and lets go of it. This waits for the device."""
        try:
            for loaded in _modules.all_loaded(module, kind):
                self._modules.remove(loaded)
        except Refusal as refusal:
            raise refusal.to_error("detach", self._name) from None

    def __repr__(self) -> str:
        return f"cbank.{type(self).__name__}({self._name!r}, {self._dtype!r}, shape={self.shape})"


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
        found._take_type(info.name.decode(), np.uint8 if dtype is None else dtype, shape)
        if found._size != size:
            raise Refusal(
                f"{'an entry' if info.entry_bytes else 'it'} has {size} bytes, but {found.dtype} of "
                f"shape {found.shape} has {found._size}",
                "layout_mismatch",
            )
    except Refusal as refusal:
        raise refusal.to_error("find", name) from None
    found._handle = handle
    found._modules = _found.setdefault(handle.value, Attachments(handle))
    return found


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
