#!/usr/bin/env python3
"""Prints as JSON what the Python package costs: a `set` and a lease beside the ways by hand, and its import."""

import json
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import cbank
import cupy as cp
import numpy as np

STEPS = 2000
ROUNDS = 9
SOURCE = """__constant__ float gain[16];
extern "C" __global__ void read(float* out) { *out = gain[15] + %d; }"""
VERIFY = """__constant__ float gain[16];
extern "C" __global__ void verify(float mine, int* wrong) {
  for (long long end = clock64() + %d; clock64() < end;) {}
  if (gain[15] != mine) ++*wrong;
}"""


def updates(count: int, stream: Any) -> dict[str, float]:
    """Median microseconds to write 64 B in every module and launch one kernel, until the GPU is done."""
    # CuPy would give one module for equal sources.
    modules = [cp.RawModule(code=SOURCE % number) for number in range(count)]
    kernel = modules[-1].get_function("read")
    addresses = [module.get_global("gain") for module in modules]
    gain = cbank.Constant("gain", np.float32, 16)
    for module in modules:
        gain.attach(module)
    value, out = np.zeros(16, np.float32), cp.zeros(1, cp.float32)

    def look_up_and_copy() -> None:
        source = value.ctypes.data
        for module in modules:
            module.get_global("gain").copy_from_host_async(source, 64, stream)

    source = value.ctypes.data

    def copy() -> None:
        for address in addresses:
            address.copy_from_host_async(source, 64, stream)

    def once(write: Callable[[], None]) -> float:
        value[:] = np.random.default_rng().integers(1, 1000, 16)
        start = time.perf_counter()
        for _ in range(STEPS):
            write()
            kernel((1,), (1,), (out,))
        stream.synchronize()
        elapsed = time.perf_counter() - start
        if out.item() != value[15] + count - 1:
            raise AssertionError("the kernel read another value")
        return elapsed / STEPS * 1e6

    ways = {
        "get_global and copy": look_up_and_copy,
        "copy to kept addresses": copy,
        "cbank": lambda: gain.set(value, stream),
    }
    with stream:
        return medians(once, ways)


def leases(cycles: int) -> dict[str, float]:
    """Median microseconds for each launch, while four threads take turns at one constant."""
    module = cp.RawModule(code=VERIFY % cycles)
    kernel, address = module.get_function("verify"), module.get_global("gain")
    gain, lock = cbank.Constant("gain", np.float32, 16), threading.Lock()
    gain.attach(module)
    wrong, steps = cp.zeros(1, cp.int32), STEPS // 4
    streams = [cp.cuda.Stream(non_blocking=True) for _ in range(4)]

    def under_lock(value: Any, stream: Any, arguments: tuple[object, ...]) -> None:
        source = value.ctypes.data
        for _ in range(steps):
            with lock:
                address.copy_from_host_async(source, 64, stream)
                kernel((1,), (1,), arguments)
                stream.synchronize()

    def under_lease(value: Any, stream: Any, arguments: tuple[object, ...]) -> None:
        for _ in range(steps):
            with cbank.lease(stream, gain):
                gain.set(value, stream)
                kernel((1,), (1,), arguments)

    def once(guarded: Callable[..., None]) -> float:
        def work(number: int) -> None:
            with streams[number] as stream:
                guarded(np.full(16, number, np.float32), stream, (np.float32(number), wrong))
                stream.synchronize()

        start = time.perf_counter()
        list(pool.map(work, range(4)))
        elapsed = time.perf_counter() - start
        if wrong.item() != 0:
            raise AssertionError("a kernel read another thread's value")
        return elapsed / (4 * steps) * 1e6

    cp.cuda.runtime.deviceSynchronize()
    with ThreadPoolExecutor(4) as pool:
        return medians(once, {"Lock and a wait": under_lock, "lease": under_lease})


def medians(once: Callable[[Any], float], ways: dict[str, Any]) -> dict[str, float]:
    rounds = [{name: once(way) for name, way in ways.items()} for _ in range(ROUNDS + 1)]
    return {name: round(statistics.median(times[name] for times in rounds[1:]), 2) for name in ways}


def import_ms(statement: str) -> float:
    program = (
        f"import numpy, time; t = time.perf_counter(); {statement}; print(time.perf_counter() - t)"
    )
    times = [float(subprocess.check_output([sys.executable, "-c", program])) for _ in range(ROUNDS)]
    return round(statistics.median(times) * 1e3, 1)


def main() -> None:
    streams = {
        "created stream": cp.cuda.Stream(non_blocking=True),
        "legacy stream": cp.cuda.Stream.null,
    }
    print(
        json.dumps(
            {
                "updates": {
                    f"{count} module{'s' * (count > 1)}, {name}": updates(count, stream)
                    for name, stream in streams.items()
                    for count in (1, 8)
                },
                "leases": {"empty kernel": leases(0), "kernel of 200,000 cycles": leases(200_000)},
                "imports": {
                    statement: import_ms(statement)
                    for statement in (
                        "import cbank",
                        "from cbank import Constant",
                        "from cbank import *",
                    )
                },
            },
            indent=1,
        )
    )


if __name__ == "__main__":
    main()
