#!/usr/bin/env python3
"""Builds examples/solver as it is, and mended in three ways. Prints times and results as JSON.

The rebuild is the CPU time to compile one edited file and link. Runs need a GPU.
"""

import argparse
import json
import re
import resource
import shutil
import statistics
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SOLVER = ROOT / "examples" / "solver"
NVCC = ["nvcc", "-O2", "-arch=sm_90", f"-I{ROOT}/include"]


@dataclass
class Build:
    folder: Path
    flags: list[str] = field(default_factory=list)
    libraries: list[str] = field(default_factory=list)
    edited: str = "diffuse.cu"

    def __post_init__(self) -> None:
        shutil.copytree(SOLVER, self.folder)

    def sources(self) -> list[str]:
        return sorted(path.name for path in self.folder.glob("*.cu"))

    def compile(self, source: str) -> None:
        subprocess.run([*NVCC, *self.flags, "-c", source], cwd=self.folder, check=True)

    def link(self) -> None:
        objects = [source.replace(".cu", ".o") for source in self.sources()]
        subprocess.run([*NVCC, *self.flags, *objects, *self.libraries, "-o", "solver"],
                       cwd=self.folder, check=True)

    def make(self) -> None:
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(self.compile, self.sources()))
        self.link()

    def rebuild_seconds(self) -> float:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        self.compile(self.edited)
        self.link()
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    def run(self) -> tuple[float, float] | None:
        """The result and the milliseconds, or None without a GPU."""
        done = subprocess.run([self.folder / "solver"], capture_output=True, text=True, check=False)
        if done.returncode == 77:
            return None
        done.check_returncode()
        mean, milliseconds = map(float, re.findall(r"\d+\.\d+", done.stdout))
        return mean, milliseconds


def ported(folder: Path, library: Path) -> Build:
    build = Build(folder, libraries=[f"-L{library.parent}", "-lcbank", "-Xlinker",
                                     f"-rpath={library.parent}"])
    subprocess.run(["patch", "--silent", "-p1", "-i", "port.diff"], cwd=folder, check=True)
    return build


def unity(folder: Path) -> Build:
    build = Build(folder, edited="unity.cu")
    parts = [(folder / name).rename(folder / f"{name}.part") for name in build.sources()]
    # Two files have a private constant of one name, which a unity build has to tell apart.
    (folder / "unity.cu").write_text("".join(
        f'#define weights weights_{number}\n#include "{part.name}"\n#undef weights\n'
        for number, part in enumerate(parts)))
    return build


def relocatable(folder: Path) -> Build:
    build = Build(folder, flags=["-rdc=true"])
    header = folder / "constants.cuh"
    header.write_text(header.read_text().replace("static __constant__", "inline __constant__"))
    return build


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, help="libcbank.so")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        builds = {"faulty": Build(Path(name, "faulty")),
                  "cbank": ported(Path(name, "cbank"), arguments.library.absolute()),
                  "unity build": unity(Path(name, "unity")),
                  "-rdc": relocatable(Path(name, "rdc"))}
        for build in builds.values():
            build.make()
        rounds = [{label: (build.rebuild_seconds(), build.run()) for label, build in builds.items()}
                  for _ in range(arguments.rounds)]
    results: dict[str, dict[str, float]] = {}
    for label in builds:
        results[label] = {"rebuild_s": statistics.median(measured[label][0] for measured in rounds)}
        if runs := [run for measured in rounds if (run := measured[label][1])]:
            results[label]["mean_dye"] = runs[0][0]
            results[label]["run_ms"] = statistics.median(run[1] for run in runs)
    print(json.dumps(results, indent=1))


if __name__ == "__main__":
    main()
