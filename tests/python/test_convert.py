"""Values are converted without loss, or refused with nothing written."""

import array
import ctypes
from decimal import Decimal
from fractions import Fraction

import cbank
import numpy as np
import pytest

PAIR = np.dtype([("count", "i1"), ("scale", "f8", 2)], align=True)
NESTED = np.dtype([("flag", "?"), ("pair", PAIR)], align=True)


class Pair(ctypes.Structure):
    _fields_ = (("count", ctypes.c_int8), ("scale", ctypes.c_double * 2))


@pytest.mark.parametrize(("dtype", "shape", "value", "expected"), [
    ("f4", 2, [1, 2.5], [1, 2.5]),
    ("f4", (), 0.1, np.float32(0.1)),
    ("f4", 2, np.array([0.1, -np.inf]), [np.float32(0.1), -np.inf]),
    ("f8", 2, np.array([1, 2], "f2"), [1, 2]),
    ("f4", 2, np.array([1, 2], ">f4"), [1, 2]),
    ("f4", 2, np.arange(4, dtype="f4")[::-2], [3, 1]),
    ("i4", (2, 2), np.arange(4, dtype="i4").reshape(2, 2).T, [[0, 2], [1, 3]]),
    ("i4", (2, 2), np.arange(4.0).reshape(2, 2).T, [[0, 2], [1, 3]]),
    ("i4", 3, range(3), [0, 1, 2]),
    ("i2", 2, array.array("d", [3, -4]), [3, -4]),
    ("u1", 2, b"ab", [97, 98]),
    ("u1", 2, memoryview(bytearray(b"ab")), [97, 98]),
    ("i1", 2, [-128.0, 127], [-128, 127]),
    ("u8", 2, [2**64 - 1, 1.0], [2**64 - 1, 1]),
    ("i8", 2, [2**53 + 1, 1.0], [2**53 + 1, 1]),
    ("f8", 3, [10**30, Fraction(1, 2), Decimal("0.25")], [1e30, 0.5, 0.25]),
    ("?", 3, [0, 1, True], [False, True, True]),
    ("f4", (), 2 + 0j, 2),
    ("c8", 2, [1j, 2], [1j, 2]),
    (("f4", 2), (), [1, 2], [1, 2]),
    ("f4", 2, np.ma.array([1, 2]), [1, 2]),
    (PAIR, (), (1, [2, 3]), (1, [2, 3])),
    (PAIR, (), {"scale": (2, 3), "count": 1}, (1, [2, 3])),
    (PAIR, (), Pair(1, (2, 3)), (1, [2, 3])),
    (PAIR, (), np.array(([2, 3], 1), [("scale", "f4", 2), ("count", "i8")]), (1, [2, 3])),
    (PAIR, 2, [(1, [2, 3]), {"count": 4, "scale": [5, 6]}], [(1, [2, 3]), (4, [5, 6])]),
    (PAIR, 2, {"count": [1, 4], "scale": [[2, 3], [5, 6]]}, [(1, [2, 3]), (4, [5, 6])]),
    (NESTED, (), (True, {"count": 1, "scale": [2, 3]}), (True, (1, [2, 3]))),
])
def test_converts(dtype, shape, value, expected):
    constant = cbank.Constant("x", dtype, shape)
    constant.set(value)
    got = constant.get()
    assert (got.dtype, got.shape) == (constant.dtype, constant.shape)
    assert np.array_equal(got, np.array(expected, constant.dtype))


@pytest.mark.parametrize(("dtype", "shape", "value", "cause"), [
    ("f4", 4, [1, 2, 3], "the value has shape (3,), not (4,)"),
    ("f4", 4, 1, "shape (), not (4,)"),
    ("f4", 4, np.ones((2, 2), "f4"), "shape (2, 2), not (4,)"),
    ("f4", 2, [[1], [2, 3]], "the list is not an array"),
    ("f4", 2, [1, 1e39], "1e+39 does not fit in float32"),
    ("f2", (), 70000, "70000 does not fit in float16"),
    ("f8", (), 10**400, "an integer of over 256 bits does not fit"),
    ("c8", (), 1e39j, "does not fit in complex64"),
    ("f4", (), 1j, "1j does not fit"),
    ("i4", 2, [1, 2.5], "2.5 does not fit in int32"),
    ("i4", 2, np.array([1, 2.5]), "2.5 does not fit"),
    ("i4", 1, [np.nan], "nan does not fit"),
    ("i4", (), np.inf, "inf does not fit"),
    ("i8", (), 2.0**63, "does not fit in int64"),
    ("i8", (), np.uint64(2**63), "9223372036854775808 does not fit"),
    ("i8", (), 2**70, "does not fit in int64"),
    ("u1", 2, [1, 256], "256 does not fit in uint8"),
    ("u8", (), -1, "-1 does not fit in uint64"),
    ("u4", 1, np.array([-1], "i4"), "-1 does not fit"),
    ("?", (), 2, "2 does not fit in bool"),
    ("f4", (), "1", "are not numbers"),
    ("f4", (), None, "a NoneType is not a number"),
    ("f4", 2, np.ma.array([1, 2], "f4", mask=[0, 1]), "masked values"),
    ("f8", (), np.zeros((), PAIR), "are not numbers"),
    (PAIR, (), 1, "the value has no fields"),
    (PAIR, (), (1,), "1 values do not fill the fields ('count', 'scale')"),
    (PAIR, (), {"count": 1}, "the fields ('count',), not ('count', 'scale')"),
    (PAIR, (), np.zeros((), [("a", "i1"), ("b", "f8", 2)]), "the fields ('a', 'b')"),
    (PAIR, 2, [(1, [2, 3])], "shape (1,), not (2,)"),
    (NESTED, (), (True, (300, [2, 3])), "in the field pair, in the field count, 300 does not fit"),
])
def test_refuses(dtype, shape, value, cause):
    constant = cbank.Constant("x", dtype, shape)
    before = np.ones(shape, dtype)
    constant.set(before)
    with pytest.raises(cbank.ArgumentError) as caught:
        constant.set(value)
    assert str(caught.value).startswith("cbank.set(x): ")
    assert cause in str(caught.value)
    assert np.array_equal(constant.get(), before)


@pytest.mark.parametrize(("arguments", "cause"), [
    (("x", "nonsense"), "is not a NumPy dtype"),
    (("x", object), "device code has no type object"),
    (("x", [("a", "U3")]), "device code has no type <U3"),
    (("x", ">f4"), "device code has no type >f4"),
    (("x", []), "has no bytes"),
    (("x", "f4", 0), "positive integers"),
    (("x", "f4", (2, -1)), "positive integers"),
    (("x", "f4", 1.5), "positive integers"),
    (("x", "f4", 16385), "65,540 bytes pass the limit of 65,536"),
    (("x", "f4", 2**70), "pass the limit"),
    (("a\0b", "f4"), "is not the name of a variable"),
    ((None, "f4"), "is not the name of a variable"),
])
def test_refuses_a_declaration(arguments, cause):
    with pytest.raises(cbank.ArgumentError, match=cause):
        cbank.Constant(*arguments)
