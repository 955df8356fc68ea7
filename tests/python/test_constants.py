"""Constants, tables and leases, with the modules that are attached to them."""

import copy
import ctypes
import gc
import os
import pickle
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import cbank
import driver
import numpy as np
import pytest
from driver import ObjectCode, new_stream


def on_another_thread(work):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(work).result(timeout=60)


def test_a_set_reaches_every_module_until_it_is_detached():
    gain, stream = cbank.Constant("gain", np.float32, shape=(4,)), new_stream()
    gain.set([1, 2, 3, 4], stream=stream)
    modules = [ObjectCode(gain=16) for _ in range(3)]
    for module in [*modules, modules[0]]:
        gain.attach(module)
        assert module.read("gain", "f4").tolist() == [1, 2, 3, 4]
    gain.detach(modules[0])
    gain.set(np.full(4, 5, "f4"), stream)
    assert [module.read("gain", "f4", stream)[3] for module in modules] == [4, 5, 5]
    gain.detach(modules[1])
    gain.detach(modules[2])
    assert gain.get().tolist() == [5] * 4
    with pytest.raises(cbank.ArgumentError, match=r"detach\(gain\): this module is not attached"):
        gain.detach(modules[0])


def test_an_unset_constant_takes_the_first_modules_initialiser():
    level, first, second = cbank.Constant("level", "u1"), ObjectCode(level=[7]), ObjectCode(level=[8])
    assert level.get() == 0
    level.attach(first)
    level.attach(second)
    assert (level.get(), second.read("level", "u1")[0]) == (7, 7)


def test_each_constant_is_its_own():
    first, second, module = cbank.Constant("x", "i4"), cbank.Constant("x", "i4"), ObjectCode(x=4)
    first.attach(module)
    first.set(1)
    second.set(2)
    assert (first.get(), second.get(), module.read("x", "i4")[0]) == (1, 2, 1)
    for duplicate in (copy.copy, pickle.dumps):
        with pytest.raises(cbank.Error, match="cannot be copied"):
            duplicate(first)


def test_two_constants_cannot_share_a_variable():
    first, second, module = cbank.Constant("x", "i4"), cbank.Constant("x", "i4"), ObjectCode(x=4)
    first.attach(module)
    first.set(1)
    second.set(2)
    with pytest.raises(cbank.ArgumentError, match=r"attach\(x\): another Constant .*cbank.Bank"):
        second.attach(module)
    assert module.read("x", "i4")[0] == 1
    first.cycle = first
    del first
    second.attach(module)
    assert module.read("x", "i4")[0] == 2


def test_a_dead_tables_storage_lasts_only_while_a_module_points_to_it():
    module = ObjectCode(rows=16, rows_cbank_entry=4)
    tables = [cbank.Table(f"rows{n}", "f4") for n in range(4)]
    addresses = []
    for table in tables:
        table.attach(module, "rows")
        table.set(np.ones(1 << 20, "f4"))
        table.detach(module)
        addresses.append(module.read("rows", "u8")[0])
    del table, tables
    assert list(map(driver.is_allocated, addresses)) == [False, False, False, True]
    module.unload()
    del module
    assert not driver.is_allocated(addresses[-1])


def test_a_module_lives_as_long_as_it_is_attached():
    constant, modules = cbank.Constant("x", "i4"), [ObjectCode(x=4), ObjectCode(x=4)]
    first, second = map(weakref.ref, modules)
    while modules:
        constant.attach(modules.pop())
    gc.collect()
    constant.detach(first())
    assert first() is None and second() is not None
    del constant
    assert second() is None


def test_names_and_raw_handles():
    constant, module = cbank.Constant("sim::x", "i4"), ObjectCode(_ZN3sim1xE=4, other=4)
    constant.attach(module.handle)
    constant.attach(int(module.handle), "other", kind="library")
    constant.attach(module.handle)
    constant.set(3)
    assert module.read("_ZN3sim1xE", "i4")[0] == module.read("other", "i4")[0] == 3


def test_a_module_that_does_not_fit_is_refused():
    module = ObjectCode(gain=[9] * 16)
    for constant, what, error, cause in [
        (cbank.Constant("gain", "f8", 4), module, cbank.ArgumentError, "it has 32 bytes, but 16 in"),
        (cbank.Constant("gain", "i1,f8"), module, cbank.ArgumentError, "align=True"),
        (cbank.Table("gain", "f4"), module, cbank.ArgumentError, "is no CBANK_TABLE"),
        (cbank.Constant("gian", "f4", 4), module, cbank.NotFoundError, "has no variable gian"),
        (cbank.Constant("gain", "f4", 4), int(module.handle), cbank.ArgumentError, 'pass kind="module"'),
        (cbank.Constant("gain", "f4", 4), "a.cubin", cbank.ArgumentError, "a str is not a module"),
        (cbank.Constant("gain", "f4", 4), driver.CUlibrary(0), cbank.ArgumentError, "null pointer"),
    ]:
        with pytest.raises(error, match=rf"cbank\.attach\({constant.name}\): .*{cause}"):
            constant.attach(what)
    assert module.read("gain", "u1").tolist() == [9] * 16


def test_an_unloaded_module_is_named_and_nothing_is_written():
    constant, going, staying = cbank.Constant("x", "i4"), ObjectCode(x=4), ObjectCode(x=4)
    constant.attach(going.handle)
    constant.attach(staying)
    constant.set(1)
    going.unload()
    with pytest.raises(cbank.NotFoundError, match=r"set\(x\): an attached module has been unloaded"):
        constant.set(2)
    constant.detach(going.handle)
    assert constant.get() == 1


def test_a_table_takes_any_length():
    table, module = cbank.Table("rows", "f4", 2), ObjectCode(rows=16, rows_cbank_entry=8)
    table.attach(module)
    assert table.get().shape == (0, 2)
    for length in (3, 5000, 0, 1):
        rows = np.arange(2.0 * length).reshape(length, 2)
        table.set(rows.tolist())
        assert np.array_equal(table.get(), rows)
        assert module.read("rows", "u8")[1] == length
    with pytest.raises(cbank.ArgumentError, match=r"shape \(3,\), not \(n, 2\)"):
        table.set([1, 2, 3])
    table.release()
    assert module.read("rows", "u8").tolist() == [0, 0]


@pytest.mark.parametrize("wrap", [
    int, np.uint64,
    lambda handle: SimpleNamespace(__cuda_stream__=lambda: (0, handle)),
    lambda handle: SimpleNamespace(__cuda_stream__=(0, handle)),
    lambda handle: SimpleNamespace(cuda_stream=handle),
    lambda handle: SimpleNamespace(ptr=handle, wait_event=None),
])
def test_each_form_of_stream_is_that_stream(wrap):
    constant, stream = cbank.Constant("x", "i4"), new_stream()
    with cbank.lease(stream, constant):
        constant.set(1, wrap(stream))
        with pytest.raises(cbank.DeviceError, match="lease") as caught:
            constant.set(2, wrap(new_stream()))
    assert (caught.value.code, constant.get(stream)) == ("lease", 1)


@pytest.mark.parametrize("stream", ["0", True, -1, 1.0, SimpleNamespace(ptr=4096),
                                    SimpleNamespace(__cuda_stream__=(1, 0))])
def test_other_things_are_not_streams(stream):
    with pytest.raises(cbank.ArgumentError, match=r"cbank\.set\(x\): .*stream"):
        cbank.Constant("x", "i4").set(1, stream)


def test_a_lease_keeps_others_out_and_waits_without_the_gil():
    constant, order = cbank.Constant("x", "i4"), []

    def follow():
        driver.select(0)
        with cbank.lease(new_stream(), constant):
            order.append(int(constant.get()))

    with pytest.raises(ZeroDivisionError), cbank.lease(new_stream(), constant):
        follower = threading.Thread(target=follow)
        follower.start()
        follower.join(0.2)
        with pytest.raises(cbank.DeviceError, match="another thread holds a lease"):
            on_another_thread(lambda: constant.set(1))
        constant.set(2)
        order.append(0)
        raise ZeroDivisionError
    follower.join(60)
    assert order == [0, 2]
    with pytest.raises(cbank.ArgumentError, match="a stream, and then"), cbank.lease(constant):
        pass


def test_a_new_thread_starts_cuda_itself():
    constant = cbank.Constant("x", "i4")
    on_another_thread(lambda: constant.set(4))
    assert constant.get() == 4


def test_find_gives_the_constants_of_a_cpp_library():
    library = ctypes.CDLL(os.environ["CBANK_TEST_LIBRARY"])
    module = ObjectCode(_ZN3sim7gravityE=12, _ZN3sim5stepsE=4)
    for name in ("sim::gravity", "sim::steps"):
        cbank.find(name).attach(module)
    gc.collect()
    assert cbank.find("sim::gravity", "f4").get().tolist() == [0, 0, -10]
    cbank.find("sim::steps").set(b"\5\0\0\0")
    assert library.steps_on_device() == module.read("_ZN3sim5stepsE", "i4")[0] == 5
    assert cbank.find("sim::steps", "i4").shape == ()
    cbank.find("sim::steps").detach(module)

    rates = cbank.find("sim::rates", float)
    assert isinstance(rates, cbank.Table) and rates.shape == ()
    with pytest.raises(cbank.ArgumentError, match=r"find\(sim::gravity\): it has 12 bytes, but float64"):
        cbank.find("sim::gravity", "f8")
    with pytest.raises(cbank.NotFoundError, match="with its namespace"):
        cbank.find("gravity")
