"""The real CuPy, PyTorch and cuda.core."""

import gc

import cbank
import numpy as np
import pytest

cp = pytest.importorskip("cupy")
torch = pytest.importorskip("torch")
core = pytest.importorskip("cuda.core")

SOURCE = """
#include <cbank/cbank.hpp>
namespace sim { CBANK_CONSTANT(float[4], gain); }
extern "C" __global__ void read(float* out) { out[threadIdx.x] = sim::gain[threadIdx.x]; }
extern "C" __global__ void spin() { for (long long end = clock64() + 200000000; clock64() < end;) {} }
"""


@pytest.fixture
def module():
    return cp.RawModule(code=SOURCE, options=(f"-I{cbank.get_include()}",))


@pytest.fixture
def gain(module):
    constant = cbank.Constant("sim::gain", np.float32, 4)
    constant.attach(module)
    return constant


def launch(module):
    out = cp.empty(4, cp.float32)
    module.get_function("read")((1,), (4,), (out,))
    return out


@pytest.mark.parametrize("make", [
    lambda: cp.arange(4, dtype=cp.float32), lambda: cp.arange(4.0), lambda: cp.arange(3, -1, -1)[::-1],
    lambda: cp.arange(8, dtype=cp.float16)[::2] / 2, lambda: torch.arange(4.0),
    lambda: torch.arange(4.0).pin_memory(), lambda: torch.arange(4.0, device="cuda"),
    lambda: torch.arange(4, device="cuda", dtype=torch.bfloat16), lambda: torch.arange(4, dtype=torch.bfloat16),
    lambda: torch.arange(4.0, device="cuda").repeat(5, 1).T.contiguous()[:, 2],
])
@pytest.mark.parametrize("stream", [
    lambda: None, lambda: cp.cuda.Stream(non_blocking=True), lambda: cp.cuda.Stream.null,
    lambda: torch.cuda.Stream(), lambda: core.Device().create_stream(),
])
def test_their_arrays_arrive_on_their_streams(gain, module, make, stream):
    core.Device().set_current()
    gain.set([9] * 4)
    cp.cuda.runtime.deviceSynchronize()
    on = stream()
    gain.set(make(), on)
    assert gain.get(on).tolist() == launch(module).tolist() == [0, 1, 2, 3]


def test_a_write_follows_the_work_that_fills_its_array(gain, module):
    writer = cp.cuda.Stream(non_blocking=True)
    with cp.cuda.Stream(non_blocking=True):
        values = cp.zeros(4, cp.float32)
        values += 1  # Loads the kernel, which would wait for the next one.
        module.get_function("spin")((1,), (1,), ())
        values += 2
        gain.set(values, writer)
    assert gain.get(writer).tolist() == [3] * 4


def test_the_default_is_the_current_stream_and_does_not_wait(gain, module):
    values = cp.ones(4, cp.float32)
    gain.set(values)
    cp.cuda.runtime.deviceSynchronize()
    with cp.cuda.Stream(non_blocking=True) as stream:
        launch(module)
        module.get_function("spin")((1,), (1,), ())
        before = launch(module)
        gain.set([2] * 4)
        between = launch(module)
        gain.set(values)
        assert not stream.done
        assert [out.tolist()[0] for out in (before, between, launch(module))] == [1, 2, 1]
        with torch.cuda.stream(torch.cuda.Stream()), pytest.raises(cbank.Error, match="different current"):
            gain.set(values)


def test_a_graph_replays_a_write(gain, module):
    values, doubles, out = cp.ones(4, cp.float32), cp.ones(4), cp.empty(4, cp.float32)
    read = module.get_function("read")
    cp.cuda.runtime.deviceSynchronize()
    with cp.cuda.Stream(non_blocking=True) as stream:
        stream.begin_capture()
        gain.set(values)
        with pytest.raises(cbank.DeviceError, match="a graph cannot capture"):
            gain.set(doubles)
        read((1,), (4,), (out,))
        graph = stream.end_capture()
        values += 4
        graph.launch()
        assert out.tolist() == [5] * 4


def test_what_torch_will_not_export_is_named(gain):
    with pytest.raises(cbank.ArgumentError, match=r"set\(sim::gain\): the Tensor cannot be exported.*grad"):
        gain.set(torch.ones(4, device="cuda", requires_grad=True))


def test_a_structured_cupy_array():
    pairs = np.array([(1, 2.5), (3, 4.5)], [("count", "i4"), ("scale", "f4")])
    on_device = cp.empty(2, pairs.dtype)
    on_device.set(pairs)
    constant = cbank.Constant("pairs", pairs.dtype, 2)
    constant.set(on_device)
    assert np.array_equal(constant.get(), pairs)


def test_cuda_core_shares_a_constant_with_cupy(gain, module):
    device = core.Device()
    device.set_current()
    options = core.ProgramOptions(arch=f"sm_{device.arch}", include_path=cbank.get_include())
    code = core.Program(SOURCE, "c++", options).compile("cubin")
    gain.set([1, 2, 3, 4])
    gain.attach(code)
    kernel, stream, out = code.get_kernel("read"), device.create_stream(), cp.empty(4, cp.float32)
    del code
    gc.collect()
    for expected in ([1, 2, 3, 4], [5, 6, 7, 8]):
        core.launch(stream, core.LaunchConfig(grid=1, block=4), kernel, out.data.ptr)
        stream.sync()
        assert out.tolist() == launch(module).tolist() == expected
        gain.set([5, 6, 7, 8], stream)
