"""Arrays of other libraries, by DLPack and by `__cuda_array_interface__`."""

import tracemalloc

import cbank
import numpy as np
import pytest
from driver import DeviceArray, new_stream

PAIR = np.dtype([("count", "i1"), ("scale", "f8")], align=True)
GRID = np.arange(24, dtype="f4").reshape(4, 6)
VIEWS = [lambda a: a, lambda a: a[1:3], lambda a: a.T, lambda a: a[::-2, 1::3], lambda a: a[2, 3, ...]]


class Packed:
    """A host array that has nothing but DLPack."""

    def __init__(self, array, device=(1, 0)):
        self.array, self.device = array, device

    def __dlpack__(self):
        return self.array.__dlpack__()

    def __dlpack_device__(self):
        return self.device


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("dtype", ["f4", "f8", "i2"])
@pytest.mark.parametrize("export", [DeviceArray, lambda whole, view: Packed(view(whole))])
def test_any_layout_and_width_arrives(export, dtype, view):
    stream = new_stream()
    constant = cbank.Constant("x", "f4", view(GRID).shape)
    constant.set(export(GRID.astype(dtype), view), stream)
    assert np.array_equal(constant.get(stream), view(GRID))


def test_a_column_of_a_large_array_costs_only_its_own_memory():
    whole = np.arange(1 << 22, dtype="f4").reshape(4, -1)
    column, constant = DeviceArray(whole, lambda a: a[:, 5]), cbank.Constant("x", "f4", 4)
    tracemalloc.start()
    constant.set(column)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert np.array_equal(constant.get(), whole[:, 5])
    assert peak < 1 << 20


def test_structs_and_tables_come_from_the_device():
    pairs = np.array([(1, 2.5), (3, 4.5)], PAIR)
    for target in (cbank.Constant("x", PAIR, 2), cbank.Table("x", PAIR)):
        target.set(DeviceArray(pairs, stream=new_stream()))
        assert np.array_equal(target.get(), pairs)


@pytest.mark.parametrize(("make", "cause"), [
    (lambda: DeviceArray(np.ones(3, "f4")), r"shape \(3,\), not \(2,\)"),
    (lambda: DeviceArray(np.array([1, 1e39])), "does not fit in float32"),
    (lambda: DeviceArray(np.ones(2, "f4"), mask=object()), "has a mask"),
    (lambda: DeviceArray(np.ones(2, "f4"), data=(4096, False)), "CUDA does not know"),
    (lambda: DeviceArray(np.ones(2, "f4"), typestr="nonsense"), "cannot be exported"),
    (lambda: Packed(np.ones(2, "f4"), (2, 1)), "the array is on device 1, but device 0 is current"),
    (lambda: Packed(np.ones(2, "f4"), (10, 0)), "neither on the host nor on a CUDA device"),
])
def test_refuses_with_nothing_written(make, cause):
    constant = cbank.Constant("x", "f4", 2)
    constant.set([5, 6])
    with pytest.raises(cbank.ArgumentError, match=rf"cbank\.set\(x\): .*{cause}"):
        constant.set(make())
    assert constant.get().tolist() == [5, 6]
