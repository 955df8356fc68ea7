"""CuPy kernels that read constants, which are written in each of the ways that CuPy offers."""

import cupy as cp
import numpy as np

SOURCE = """
__constant__ float NAME[4];
extern "C" __global__ void read_NAME(float* x) { *x = NAME[0] + NAME[3]; }
"""
x = cp.zeros(1, cp.float32)
side = cp.cuda.Stream(non_blocking=True)


def load(name, variant=""):
    """A view of the constant, and a function that launches its reader."""
    module = cp.RawModule(code=SOURCE.replace("read_", "read_" + variant).replace("NAME", name))
    kernel = module.get_function(f"read_{variant}{name}")
    return cp.ndarray(4, cp.float32, module.get_global(name)), lambda: kernel((1,), (1,), (x,))


def assign(view, index, value):
    view[index] = value


for name, write in {
    "from_host": lambda view: view.set(np.ones(4, np.float32)),
    "from_device": lambda view: assign(view, ..., cp.ones(4, cp.float32)),
    "by_cast": lambda view: assign(view, ..., cp.ones(4)),
    "by_fill": lambda view: view.fill(1),
    "by_scalars": lambda view: [assign(view, i, 1) for i in (0, 3)],
}.items():
    view, read = load(name)
    write(view)
    read()
    assert x.get()[0] == 2, name

load("unset")[1]()
print("expect warning never-written unset")

view, read = load("half_set")
view[:2].set(np.ones(2, np.float32))
read()
print("expect warning partial-write half_set")

load("in_two_modules")[0].set(np.ones(4, np.float32))
load("in_two_modules", "again_")[1]()
print("expect error private-copy in_two_modules")

for name, write in {
    "racy_copy": lambda view: view.set(np.zeros(4, np.float32)),
    "racy_fill": lambda view: view.fill(2),
}.items():
    view, read = load(name)
    view.set(np.ones(4, np.float32))
    cp.cuda.Device().synchronize()
    with side:
        read()
    write(view)
    side.synchronize()
print("expect error race racy_copy")
print("expect warning race racy_fill")
print("spectrum", float(cp.abs(cp.fft.fft(cp.random.rand(1024))).sum()) > 0)
