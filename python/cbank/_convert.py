"""Converts a host value to a constant's type, or refuses it.

NumPy's own casts wrap integers, cut fractions off, overflow to infinity, broadcast, and match fields
by position, all in silence. Here the only loss is the rounding to a floating-point type.
"""

from collections.abc import Mapping
from numbers import Complex, Number
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import Refusal

ANY_LENGTH = -1
"""The first extent of a table's shape."""


def element_type(dtype: Any) -> tuple[np.dtype[Any], tuple[int, ...]]:
    """Splits a dtype into its element type and extents. It refuses a type that device code lacks."""
    try:
        whole = np.dtype(dtype)
    except (TypeError, ValueError) as problem:
        raise Refusal(f"{dtype!r} is not a NumPy dtype") from problem
    base = whole.base
    for name in base.names or ():
        element_type(base[name])
    if base.names is None and (base.kind not in "biufc" or base.char in "gG" or not base.isnative):
        raise Refusal(f"device code has no type {base}")
    return base, whole.shape


def require_shape(given: tuple[int, ...], wanted: tuple[int, ...]) -> None:
    if given != wanted and not (wanted[:1] == (ANY_LENGTH,) and given and given[1:] == wanted[1:]):
        cause = f"the value has shape {given}, not {str(wanted).replace('-1', 'n')}"
        if given and wanted and given[1:] == wanted[1:] and given[0] < wanted[0]:
            cause += f"; to write only the first rows, set name[:{given[0]}]"
        raise Refusal(cause, "out_of_range")


def converted(value: Any, dtype: np.dtype[Any], shape: tuple[int, ...]) -> NDArray[Any]:
    """A contiguous array, which may be `value` itself."""
    if dtype.names is not None and isinstance(value, (list, tuple, Mapping)):
        return _records_from_python(value, dtype, shape)
    source = _as_array(value, dtype)
    if source.shape == (0,) and shape[:1] == (ANY_LENGTH,):
        return np.zeros((0, *shape[1:]), dtype)
    require_shape(source.shape, shape)
    if source.dtype == dtype:
        return np.asarray(source, order="C")
    if dtype.names is not None:
        _require_fields(source.dtype.names, dtype)
        return _records({name: source[name] for name in dtype.names}, dtype, source.shape)
    if source.dtype == object:
        return _numbers_from_python(source, dtype)
    if source.dtype.kind not in "biufc":
        raise Refusal(f"values of type {source.dtype} are not numbers")
    return _cast(source, dtype)


def _as_array(value: Any, dtype: np.dtype[Any]) -> NDArray[Any]:
    if type(value) is not np.ndarray and np.any(getattr(value, "recordmask", False)):
        raise Refusal("the array has masked values")
    try:
        array = np.asarray(memoryview(value) if isinstance(value, bytes) else value)
    except (RuntimeError, TypeError, ValueError) as problem:
        raise Refusal(f"the {type(value).__name__} is not an array: {problem}") from problem
    # NumPy has rounded the large integers of a mixed list.
    is_inexact = (
        isinstance(value, (list, tuple)) and array.dtype.kind in "fc" and dtype.kind in "iu"
    )
    return np.array(value, object) if is_inexact else array


def _does_not_fit(number: object, dtype: np.dtype[Any]) -> Refusal:
    shown = (
        "an integer of over 256 bits"
        if isinstance(number, int) and number.bit_length() > 256
        else number
    )
    return Refusal(f"{shown} does not fit in {dtype}", "out_of_range")


def _cast(source: NDArray[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    numbers = source if dtype.kind == "c" else source.real
    with np.errstate(all="ignore"):
        result = numbers.astype(dtype, order="C")
        if dtype.kind in "fc":
            lost = np.isfinite(numbers) & ~np.isfinite(result)
        elif numbers.dtype.kind == "f":
            # Both bounds are exact as doubles, and the greatest integer is not.
            low, high = (
                (0, 2) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max + 1)
            )
            wide = numbers.astype(np.promote_types(numbers.dtype, np.float64))
            lost = ~((wide >= float(low)) & (wide < float(high)) & (np.floor(wide) == wide))
        else:
            lost = (result.astype(numbers.dtype) != numbers) | ((result < 0) != (numbers < 0))
    if source.dtype.kind == "c" and dtype.kind != "c":
        lost = lost | (source.imag != 0)
    if lost.any():
        raise _does_not_fit(source[lost][0], dtype)
    return result


def _numbers_from_python(source: NDArray[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    result = np.empty(source.shape, dtype)
    for index, item in np.ndenumerate(source):
        if not isinstance(item, (Number, np.bool_)):
            raise Refusal(f"a {type(item).__name__} is not a number")
        number: Any = item
        try:
            if dtype.kind in "iu" and number == int(number.real):
                number = int(number.real)
            scalar = np.asarray(number)
            if scalar.dtype == object:
                if dtype.kind not in "fc":
                    raise OverflowError
                scalar = np.asarray(complex(number) if isinstance(item, Complex) else float(number))
        except (OverflowError, ValueError):
            raise _does_not_fit(item, dtype) from None
        result[index] = _cast(scalar, dtype)
    return result


def _require_fields(given: Any, dtype: np.dtype[Any]) -> None:
    if given is None or set(given) != set(dtype.names or ()):
        has = "no fields" if given is None else f"the fields {tuple(given)}"
        raise Refusal(f"the value has {has}, not {dtype.names}")


def _records(
    fields: Mapping[str, Any], dtype: np.dtype[Any], shape: tuple[int, ...]
) -> NDArray[Any]:
    result = np.zeros(shape, dtype)
    for name, value in fields.items():
        try:
            result[name] = converted(value, dtype[name].base, shape + dtype[name].shape)
        except Refusal as refusal:
            raise Refusal(f"in the field {name}, {refusal}", refusal.code) from None
    return result


def _records_from_python(value: Any, dtype: np.dtype[Any], shape: tuple[int, ...]) -> NDArray[Any]:
    """A record is a mapping, or its fields in order. A mapping of columns is many records."""
    names = dtype.names or ()
    if isinstance(value, Mapping):
        _require_fields(value, dtype)
        if shape[:1] == (ANY_LENGTH,):
            column = value[names[0]]
            shape = (len(column) if isinstance(column, list) or np.ndim(column) else 1, *shape[1:])
        return _records(value, dtype, shape)
    if not shape:
        if len(value) != len(names):
            raise Refusal(f"{len(value)} values do not fill the fields {names}", "out_of_range")
        return _records(dict(zip(names, value)), dtype, ())
    require_shape((len(value), *shape[1:]), shape)
    result = np.zeros((len(value), *shape[1:]), dtype)
    for index, row in enumerate(value):
        result[index] = converted(row, dtype, shape[1:])
    return result
