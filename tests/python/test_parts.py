"""Rows, elements and fields of a constant or table."""

import cbank
import numpy as np
import pytest
from driver import DeviceArray, ObjectCode, new_stream

POSE = np.dtype([("kind", "u1"), ("place", "f4", 3), ("inner", [("count", "i8")])], align=True)


@pytest.mark.parametrize("key", [
    np.s_[:2], np.s_[1:], np.s_[-1], np.s_[2, 1:3], np.s_[1:2, 2:], np.s_[0, -1, 1], np.s_[3, 2, :],
    np.s_[2:2], np.s_[np.int64(1)], np.s_[1:3, :],
])
@pytest.mark.parametrize("export", [np.asarray, DeviceArray, np.ndarray.tolist])
def test_a_part_is_what_numpy_means_by_it(key, export):
    wanted = np.arange(40, dtype="f4").reshape(4, 5, 2)
    grid, module, stream = cbank.Constant("grid", "f4", wanted.shape), ObjectCode(grid=160), new_stream()
    grid.attach(module)
    grid.set(wanted, stream)
    wanted[key] = -wanted[key] - 1
    value = np.array(wanted[key])
    grid[key].set(export(value) if value.size else value, stream)
    assert np.array_equal(module.read("grid", "f4", stream), wanted.ravel())
    assert np.array_equal(grid[key].get(stream), value)


def test_fields_nest_and_leave_the_rest():
    poses = cbank.Constant("poses", POSE, 2)
    poses.set([(1, [2, 3, 4], (5,))] * 2)
    poses[1]["place"][1:].set([8, 9])
    poses[1]["inner"]["count"].set(7)
    first, second = poses.get()
    assert (first["place"].tolist(), second["place"].tolist()) == ([2, 3, 4], [2, 8, 9])
    assert (second["kind"], poses[1]["inner"]["count"].get()) == (1, 7)
    with pytest.raises(cbank.ArgumentError, match=r"set\(poses\[0\]\['kind'\]\): 256 does not fit"):
        poses[0]["kind"].set(256)


def test_a_part_of_a_table_is_checked_against_its_length():
    rows = cbank.Table("rows", "i4", 2)
    rows.set([[1, 2], [3, 4], [5, 6]])
    rows[1:3].set([[7, 7], [8, 8]])
    rows[0, 1].set(9)
    with pytest.raises(cbank.ArgumentError, match=r"set\(rows\).*past the end"):
        rows[2:4].set([[0, 0]] * 2)
    with pytest.raises(cbank.ArgumentError, match="give the end"):
        rows[1:]
    assert rows.get().tolist() == [[1, 9], [7, 7], [8, 8]]


def test_a_part_keeps_its_constant():
    part = cbank.Constant("x", "i4", 4)[1]
    part.set(3)
    assert part.get() == 3


@pytest.mark.parametrize(("key", "cause"), [
    (np.s_[:5], "outside its 4"), (4, "outside"), (np.s_[3:1], "outside"), (np.s_[::2], "without a step"),
    (np.s_[:, 1], "do not lie together"), (np.s_[:2, :2], "do not lie together"), ([0, 1], "an integer"),
    (True, "an integer"), (np.s_[0, 0, 0], "its shape is"), ("kind", "name one"), ("knid", "its fields are"),
])
def test_other_parts_are_refused(key, cause):
    with pytest.raises(cbank.ArgumentError, match=rf"Part\(poses\[.*\]\): .*{cause}"):
        cbank.Constant("poses", POSE, (4, 3))[key]


def test_too_few_rows_name_the_part():
    with pytest.raises(cbank.ArgumentError, match=r"set name\[:90\]"):
        cbank.Constant("gain", "f4", (1024, 2)).set(np.ones((90, 2)))
