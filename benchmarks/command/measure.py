#!/usr/bin/env python3
"""Prints as JSON how `cbank ls` and `check` do: against cuobjdump, at two scales, and on the toolkit.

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
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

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


def against_cuobjdump(cbank: Path, library: Path, rounds: int) -> dict[str, dict[str, float]]:
    commands: dict[str, Command] = {
        "cuobjdump -res-usage": ["cuobjdump", "-res-usage", library],
        "cbank ls": [cbank, "ls", library],
        "cbank check": [cbank, "check", library],
    }
    costs = interleaved(list(commands.values()), rounds)
    return {name: cost._asdict() for name, cost in zip(commands, costs)}


def compile_unit(folder: Path, constants: int) -> Path:
    """An object with a kernel for every ten constants, and uploads for half of the constants."""
    lines = [f"static __constant__ int c{i};" for i in range(constants)]
    uploads = []
    for first in range(0, constants, 10):
        total = " + ".join(f"c{i}" for i in range(first, first + 10))
        lines.append(f"static __global__ void k{first}(int* out) {{ *out = {total}; }}")
        uploads += [f"cudaMemcpyToSymbol(c{i}, &value, 4);" for i in range(first, first + 5)]
        uploads.append(f"k{first}<<<1, 1>>>(nullptr);")
    lines.append(f"static const int ran = [] {{ int value = 1; {' '.join(uploads)} return 0; }}();")
    source = folder / f"unit{constants}.cu"
    source.write_text("\n".join(lines))
    built = source.with_suffix(".o")
    subprocess.run(["nvcc", "-w", "-c", "-Xcompiler=-fPIC", source, "-o", built], check=True)
    return built


def link(unit: Path, modules: int) -> Path:
    library = unit.with_name(f"lib{unit.stem}x{modules}.so")
    subprocess.run(["c++", "-shared", *[unit] * modules, "-o", library], check=True)
    return library


def scaling(cbank: Path, rounds: int) -> dict[str, dict[str, list[float]]]:
    """Seconds for 1,000 and for 10,000."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        small = compile_unit(folder, 10)
        files = {
            "Modules, of ten constants each": [link(small, count) for count in (1000, 10000)],
            "Constants in one module": [link(compile_unit(folder, count), 1) for count in (1000, 10000)],
        }
        return {what: {verb: [cost.wall for cost in interleaved([[cbank, verb, path] for path in pair], rounds)]
                       for verb in ("ls", "check")} for what, pair in files.items()}


def examine(cbank: Path, library: Path) -> collections.Counter[str]:
    """Findings by level, and the sizes of constant banks against cuobjdump's."""
    found = json.loads(output_of(cbank, "check", "--format=json", library))
    counts = collections.Counter(f"{finding['severity']}s" for finding in found["findings"])
    modules = json.loads(output_of(cbank, "ls", "--format=json", library))["modules"]
    images = [image for module in modules for image in module["images"]]
    ours = [image["bank_bytes"] for image in images if image["arch"].startswith("sm_") and image["bank_bytes"]]
    usage = output_of("cuobjdump", "-res-usage", library)
    theirs = collections.Counter(int(size) for size in re.findall(r"CONSTANT\[3\]:(\d+)", usage))
    counts.update({"libraries": 1, "unreadable": len(found["failures"]), "sizes": theirs.total(),
                   "equal sizes": (theirs & collections.Counter(ours)).total()})
    return counts


def toolkit(cbank: Path, folder: Path) -> dict[str, int]:
    libraries = sorted({path.resolve() for pattern in ("*.so", "*.a") for path in folder.glob(pattern)})
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return sum(pool.map(lambda library: examine(cbank, library), libraries), collections.Counter())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cbank", type=Path)
    parser.add_argument("libraries", type=Path, help="the toolkit's library folder")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", choices=("speed", "scaling", "toolkit"))
    options = parser.parse_args()
    parts: dict[str, Callable[[], Any]] = {
        "speed": lambda: against_cuobjdump(options.cbank, options.libraries / "libcublasLt.so", options.rounds),
        "scaling": lambda: scaling(options.cbank, options.rounds),
        "toolkit": lambda: toolkit(options.cbank, options.libraries),
    }
    print(json.dumps({name: part() for name, part in parts.items() if options.only in (None, name)}, indent=1))


if __name__ == "__main__":
    main()
