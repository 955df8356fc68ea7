#!/usr/bin/env python3
"""Measures what cbank adds to compile time and to start-up, beside plain CUDA. Needs no GPU."""

import argparse
import json
import resource
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

INCLUDE = Path(__file__).resolve().parents[2] / "include"
NVCC = ["nvcc", "-arch=sm_90", f"-I{INCLUDE}"]

MAIN = """
#include <cbank/cbank.h>
#include <chrono>
#include <cstdio>
static long long now() { return std::chrono::steady_clock::now().time_since_epoch().count(); }
int main() {
  const long long start = now();
#if defined(BANKED)
  cbank_constant* found = nullptr;
  if (cbank_constant_find("file0000::c0", &found) != CBANK_OK) return 1;
#endif
  std::printf("%lld %lld", start, now() - start);
}
"""


def source(constants: int, banked: bool) -> str:
    names = [f"c{i}" for i in range(constants)]
    form = "CBANK_CONSTANT(float, {});" if banked else "static __constant__ float {};"
    return "\n".join([
        "#include <cbank/cbank.hpp>" if banked else "",
        "namespace file0000 {",
        *(form.format(name) for name in names),
        f"static __global__ void kernel(float* out) {{ *out = {' + '.join(names[:50])}; }}",
        "__attribute__((used)) static void launch(float* out) { kernel<<<1, 1>>>(out); }",
        "}",
    ])


def medians(rounds: int, runs: list[Callable[[], float]]) -> list[float]:
    """Runs them in turn, so that a change in the machine's load falls on all alike."""
    costs = [[run() for run in runs] for _ in range(rounds + 1)][1:]
    return [statistics.median(column) for column in zip(*costs)]


def compile_seconds(folder: Path, constants: int, banked: bool, level: str = "-O2") -> float:
    """CPU time."""
    (folder / "file.cu").write_text(source(constants, banked))
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([*NVCC, level, "-w", "-c", "file.cu"], cwd=folder, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def link(folder: Path, library: Path, files: int, banked: bool) -> Path:
    """A program of `files` files, each with 50 constants whose names no other file has."""
    compile_seconds(folder, 50, banked)
    code = (folder / "file.o").read_bytes()
    objects = [f"{number}.o" for number in range(files)]
    for number, name in enumerate(objects):
        (folder / name).write_bytes(code.replace(b"file0000", b"file%04d" % number))
    (folder / "main.cpp").write_text(MAIN)
    program = folder / f"program_{files}_{banked}"
    runtime = ["-DBANKED", str(library), "-Xlinker", f"-rpath={library.parent}"] if banked else []
    subprocess.run([*NVCC, "-O2", "--no-device-link", "main.cpp", *objects, *runtime,
                    "-o", program.name], cwd=folder, check=True)
    return program


def start_milliseconds(program: Path) -> tuple[float, float]:
    """From the spawn to main, and the first call, which indexes the declarations."""
    spawned = time.monotonic_ns()
    entered, first_call = map(int, subprocess.check_output([program]).split())
    return (entered - spawned) / 1e6, first_call / 1e6


def start_costs(folder: Path, library: Path, files: int) -> dict[str, float]:
    without, with_cbank = (link(folder, library, files, flag) for flag in (False, True))
    plain, banked, first = medians(21, [lambda: start_milliseconds(without)[0],
                                        lambda: start_milliseconds(with_cbank)[0],
                                        lambda: start_milliseconds(with_cbank)[1]])
    return {"plain": plain, "cbank": banked, "first call": first}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, help="libcbank.so")
    library = parser.parse_args().library.absolute()
    results: dict[str, dict[str, float]] = {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        plain, banked = medians(9, [lambda: compile_seconds(folder, 10, False),
                                    lambda: compile_seconds(folder, 10, True)])
        results["compile 10 constants, s"] = {"plain": plain, "cbank": banked}
        # With optimisation, nvcc's own registration code takes quadratic time, without cbank too.
        for constants in (1000, 10_000):
            plain, banked = (compile_seconds(folder, constants, flag, "-O0")
                             for flag in (False, True))
            results[f"compile {constants:,} constants at -O0, s"] = {"plain": plain, "cbank": banked}
        for files in (200, 2000):
            results[f"start {files} files, ms"] = start_costs(folder, library, files)
    print(json.dumps(results, indent=1))


if __name__ == "__main__":
    main()
