"""Kernels in two CuPy modules share a struct in constant memory, and a table."""

import cbank
import cupy as cp
import numpy as np

HEADER = """
#include <cbank/cbank.hpp>
struct Settings { int steps; double dt; };
CBANK_CONSTANT(Settings, settings);
CBANK_TABLE(float, rates);
"""
GROW = """extern "C" __global__ void grow(float* x) {
  for (int i = 0; i < settings.steps; ++i) x[threadIdx.x] *= 1 + settings.dt * rates[threadIdx.x];
}"""
AGE = """extern "C" __global__ void age(float* t) { t[threadIdx.x] += settings.steps * settings.dt; }"""


def main() -> None:
    options = (f"-I{cbank.get_include()}",)
    grow = cp.RawKernel(HEADER + GROW, "grow", options)
    age = cp.RawKernel(HEADER + AGE, "age", options)

    settings = cbank.Constant("settings", np.dtype([("steps", "i4"), ("dt", "f8")], align=True))
    rates = cbank.Table("rates", np.float32)
    settings.attach(grow)
    settings.attach(age)
    rates.attach(grow)

    sizes, ages = cp.ones(3, cp.float32), cp.zeros(3, cp.float32)
    rates.set(np.array([0.0, 1.0, 2.0]))  # These are float64, and arrive as float32.
    for steps in (1, 2):
        settings.set({"steps": steps, "dt": 1.0})
        grow((1,), (3,), (sizes,))
        age((1,), (3,), (ages,))
    print("sizes", sizes.tolist(), "ages", ages.tolist())


if __name__ == "__main__":
    main()
