"""Two objects whose equal sources CuPy has made one module, each with a bank."""

import cbank

cbank.isolate()

import cupy as cp
import numpy as np

SCALE = """__constant__ float gain, bias;
extern "C" __global__ void scale(float* x) { *x = *x * gain + bias; }"""
LOOK = '__constant__ int level; extern "C" __global__ void look(int* out) { *out = level; }'


class Scaler:
    def __init__(self, gain):
        module, value = cp.RawModule(code=SCALE), np.float32([gain])
        self.kernel, self.bank = module.get_function("scale"), cbank.Bank()
        with self.bank:
            for name in "gain", "bias":
                module.get_global(name).copy_from_host(value.ctypes.data, 4)

    def __call__(self):
        x = cp.ones(1, cp.float32)
        with self.bank:
            self.kernel((1,), (1,), (x,))
        return int(x[0])


first, second = Scaler(2), Scaler(3)
print(first(), second(), first())

module, level, out = cp.RawModule(code=LOOK), cbank.Constant("level", "i4"), cp.zeros(1, cp.int32)
level.attach(module)
for scaler, value in (first, 5), (second, 6):
    with scaler.bank:
        level.set(value)
for scaler in first, second:
    with scaler.bank:
        module.get_function("look")((1,), (1,), (out,))
        print(out[0], level.get())
