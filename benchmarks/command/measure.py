#!/usr/bin/env python3
"""Measures `cbank ls` and `cbank check`: against cuobjdump, at two scales, and for false errors.

    benchmarks/command/measure.py build/dev/bin/cbank /usr/local/cuda/lib64

Needs nvcc, cuobjdump and c++ on PATH. Commands that are compared run in turn, round after round, so
that other load falls on all alike. Each figure is a median.
"""

import argparse
import collections
import json
import os
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

Command = Sequence[str | Path]


class Cost(NamedTuple):
    wall: float
    cpu: float
    mebibytes: float


def cost_of(command: Command) -> Cost:
    start = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    wall = time.perf_counter() - start
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode not in (0, 1):
        raise SystemExit(f"{command} exited with {child.returncode}")
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def interleaved(commands: Sequence[Command], rounds: int) -> list[Cost]:
    """The first round only warms the file cache."""
    samples = [[cost_of(command) for command in commands] for _ in range(rounds + 1)][1:]
    return [Cost(*(statistics.median(column) for column in zip(*runs))) for runs in zip(*samples)]


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout


def against_cuobjdump(cbank: Path, library: Path, rounds: int) -> None:
    names = ["cuobjdump -res-usage", "cbank ls", "cbank check"]
    commands: list[Command] = [
        ["cuobjdump", "-res-usage", library],
        [cbank, "ls", library],
        [cbank, "check", library],
    ]
    costs = interleaved(commands, rounds)
    print(f"{library.name}, {library.stat().st_size / 1e6:.0f} MB")
    for name, cost in zip(names, costs):
        print(
            f"  {name:22}{cost.wall:6.2f} s ({costs[0].wall / cost.wall:.1f}x)"
            f"{cost.cpu:6.2f} s CPU ({costs[0].cpu / cost.cpu:.1f}x){cost.mebibytes:7.0f} MiB"
        )


def compile_unit(folder: Path, constants: int) -> Path:
    """An object with a kernel for every ten constants, and uploads for half of the constants."""
    lines = [f"static __constant__ int c{i};" for i in range(constants)]
    uploads = []
    for first in range(0, constants, 10):
        total = " + ".join(f"c{i}" for i in range(first, first + 10))
        lines.append(f"static __global__ void k{first}(int* out) {{ *out = {total}; }}")
        uploads += [f"cudaMemcpyToSymbol(c{i}, &one, 4);" for i in range(first, first + 5)]
        uploads.append(f"k{first}<<<1, 1>>>(nullptr);")
    lines.append(f"static const int ran = [] {{ int one = 1; {' '.join(uploads)} return 0; }}();")
    source = folder / f"unit{constants}.cu"
    source.write_text("\n".join(lines))
    built = source.with_suffix(".o")
    subprocess.run(["nvcc", "-w", "-c", "-Xcompiler=-fPIC", source, "-o", built], check=True)
    return built


def link(unit: Path, modules: int) -> Path:
    library = unit.with_name(f"lib{unit.stem}x{modules}.so")
    subprocess.run(["c++", "-shared", *[unit] * modules, "-o", library], check=True)
    return library


def scaling(cbank: Path, rounds: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        small = compile_unit(folder, 10)
        makers: dict[str, Callable[[int], Path]] = {
            "modules": lambda count: link(small, count),
            "constants": lambda count: link(compile_unit(folder, count), 1),
        }
        for what, make in makers.items():
            files = [make(1000), make(10000)]
            for verb in ("ls", "check"):
                few, many = interleaved([[cbank, verb, file] for file in files], rounds)
                print(
                    f"1,000 to 10,000 {what:10}{verb:6}{few.wall:7.3f} s to{many.wall:7.3f} s"
                    f" ({many.wall / few.wall:.1f}x; CPU {many.cpu / few.cpu:.1f}x)"
                )


def toolkit(cbank: Path, libraries: Sequence[Path]) -> None:
    levels: collections.Counter[str] = collections.Counter()
    banks = 0
    for library in libraries:
        found = json.loads(output_of(cbank, "check", "--format=json", library))
        levels.update(one["severity"] for one in found["findings"])
        levels.update("failure" for _ in found["failures"])
        modules = json.loads(output_of(cbank, "ls", "--format=json", library))["modules"]
        images = [image for module in modules for image in module["images"]]
        ours = [one["bank_bytes"] for one in images if one["arch"].startswith("sm_") and one["bank_bytes"]]
        usage = output_of("cuobjdump", "-res-usage", library)
        theirs = [int(size) for size in re.findall(r"CONSTANT\[3\]:(\d+)", usage)]
        banks += len(theirs)
        if sorted(ours) != sorted(theirs):
            print(f"  {library.name}: bank sizes differ from cuobjdump's")
    counts = ", ".join(f"{levels[one]} {one}s" for one in ("failure", "error", "warning", "note"))
    print(f"{len(libraries)} libraries, {banks} banks compared with cuobjdump: {counts}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cbank", type=Path)
    parser.add_argument("libraries", type=Path, help="the toolkit's library folder")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--only", choices=("speed", "scaling", "toolkit"))
    options = parser.parse_args()
    if options.only in (None, "speed"):
        against_cuobjdump(options.cbank, options.libraries / "libcublasLt.so", options.rounds)
    if options.only in (None, "scaling"):
        scaling(options.cbank, options.rounds)
    if options.only in (None, "toolkit"):
        toolkit(options.cbank, sorted([*options.libraries.glob("*.so"), *options.libraries.glob("*.a")]))


if __name__ == "__main__":
    main()
