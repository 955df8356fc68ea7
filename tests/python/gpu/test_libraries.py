"""The real CuPy, PyTorch, Numba and cuda.core."""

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
    yield constant
    constant.detach(module)


def spin(module):
    module.get_function("spin")((1,), (1,), ())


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
    lambda: torch.complex(torch.zeros(4), -torch.arange(4.0)).conj().imag,
    lambda: torch.complex(torch.zeros(4), -torch.arange(4.0)).cuda().conj().imag,
    lambda: (-torch.arange(4.0, device="cuda"))._neg_view(),
])
@pytest.mark.parametrize("stream", [
    lambda: None, lambda: cp.cuda.Stream(non_blocking=True), lambda: cp.cuda.Stream.null,
    lambda: torch.cuda.Stream(), lambda: torch.Stream(device="cuda"), lambda: core.Device().create_stream(),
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
        spin(module)
        values += 2
        gain.set(values, writer)
    assert gain.get(writer).tolist() == [3] * 4


def test_a_write_on_a_stream_does_not_wait(gain, module):
    values = cp.ones(4, cp.float32)
    gain.set(values)
    with cp.cuda.Stream(non_blocking=True) as stream:
        launch(module)
        spin(module)
        before = launch(module)
        gain.set([2] * 4, stream)
        between = launch(module)
        gain.set(values, stream)
        assert not stream.done
        assert [out.tolist()[0] for out in (before, between, launch(module))] == [1, 2, 1]


@pytest.mark.parametrize("value", [lambda: [7] * 4, lambda: torch.full((4,), 7.0, device="cuda")])
@pytest.mark.parametrize("busy", ["cupy", "torch"])
def test_a_write_without_a_stream_falls_between_launches_on_any_current_one(gain, module, busy, value):
    gain.set([1] * 4)
    launch(module)
    with cp.cuda.Stream(non_blocking=True), torch.cuda.stream(torch.cuda.Stream()):
        spin(module) if busy == "cupy" else torch.cuda._sleep(200_000_000)
        before = launch(module)
        gain.set(value())
        assert (before.tolist(), launch(module).tolist()) == ([1] * 4, [7] * 4)


def test_a_lease_covers_launches_on_the_current_stream(gain, module):
    leased, outs = cp.cuda.Stream(non_blocking=True), []
    with leased:
        spin(module)
    for value in (1, 2):
        with cp.cuda.Stream(non_blocking=True), cbank.lease(leased, gain):
            gain.set([value] * 4)
            spin(module)
            outs.append(launch(module))
    cp.cuda.runtime.deviceSynchronize()
    assert [out.tolist()[0] for out in outs] == [1, 2]


def test_equal_sources_cannot_have_two_constants():
    kernels = [cp.RawKernel('__constant__ int x; extern "C" __global__ void k(int* o) { *o = x; }', "k")
               for _ in range(2)]
    first, second = cbank.Constant("x", "i4"), cbank.Constant("x", "i4")
    first.attach(kernels[0])
    with pytest.raises(cbank.ArgumentError, match="CuPy gives equal sources one module"):
        second.attach(kernels[1])


def test_a_kernel_of_numbas_reads_a_constant_in_a_linked_file(tmp_path, monkeypatch):
    monkeypatch.setattr(np, "row_stack", np.vstack, raising=False)  # numba-cuda 0.30 needs it.
    cuda = pytest.importorskip("numba.cuda")
    source = tmp_path / "gain.cu"
    source.write_text("""__constant__ float gain[4];
        extern "C" __device__ int gain_at(float* result, int i) { *result = gain[i]; return 0; }""")
    gain_at = cuda.declare_device("gain_at", "float32(int32)")

    def read(out):
        out[cuda.threadIdx.x] = gain_at(cuda.threadIdx.x)

    gain, kernel = cbank.Constant("gain", "f4", 4), cuda.jit(["void(f4[:])", "void(f8[:])"], link=[str(source)])(read)
    with pytest.raises(cbank.ArgumentError, match="give cuda.jit the kernel's signatures"):
        gain.attach(cuda.jit(read))
    gain.attach(kernel)
    stream = cuda.stream()
    for dtype, values in (("f4", [1, 2, 3, 4]), ("f8", [5, 6, 7, 8])):
        out = cuda.device_array(4, dtype)
        gain.set(cuda.to_device(np.array(values, "f4")), stream)
        kernel[1, 4, stream](out)
        stream.synchronize()
        assert out.copy_to_host().tolist() == values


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


def test_a_read_only_array_arrives_by_dlpack_1():
    pytest.importorskip("numpy", minversion="2.1")  # Older ones export no read-only array.
    array = np.broadcast_to(np.arange(6, dtype="f4"), 6)

    class Packed:
        def __dlpack__(self, **options):
            return array.__dlpack__(**options)

        def __dlpack_device__(self):
            return array.__dlpack_device__()

    constant = cbank.Constant("x", "f4", 6)
    constant.set(Packed())
    assert np.array_equal(constant.get(), array)
