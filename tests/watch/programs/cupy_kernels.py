"""CuPy kernels that read a constant: one upload is ordered, and one is not."""

import cupy as cp

SOURCE = """
__constant__ float sound_gain;
__constant__ float racy_gain;
extern "C" __global__ void sound(float* x) { x[threadIdx.x] *= sound_gain; }
extern "C" __global__ void racy(float* x) { x[threadIdx.x] *= racy_gain; }
"""

module = cp.RawModule(code=SOURCE)
x = cp.ones(32, dtype=cp.float32)
gain = cp.asarray([2], dtype=cp.float32)
cp.cuda.Device().synchronize()
uploads = cp.cuda.Stream(non_blocking=True)
launches = cp.cuda.Stream(non_blocking=True)

for name in ("sound", "racy"):
    module.get_global(f"{name}_gain").copy_from_device_async(gain.data, gain.nbytes, uploads)
    if name == "sound":
        launches.wait_event(uploads.record())
    with launches:
        module.get_function(name)((1,), (32,), (x,))
cp.cuda.Device().synchronize()
print("expect error race racy_gain")
print("spectrum", float(cp.abs(cp.fft.fft(cp.random.rand(1024))).sum()) > 0)
