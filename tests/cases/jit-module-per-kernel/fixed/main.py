import cupy as cp
import numpy as np

SOURCE = """
__constant__ int toll_rate;
template <int Axles> __global__ void toll(int* out) { *out = Axles * toll_rate; }
"""
NAMES = ["toll<2>", "toll<5>"]
modules = [cp.RawModule(code=SOURCE, name_expressions=NAMES)] * 2  # One module holds both.

rate = np.array([7], np.int32)
modules[0].get_global("toll_rate").copy_from_host(rate.ctypes.data, rate.nbytes)
out = cp.empty(2, cp.int32)
for i, name in enumerate(NAMES):
    modules[i].get_function(name)((1,), (1,), (out[i:],))
print(f"car={out.get()[0]:.0f} truck={out.get()[1]:.0f}")
