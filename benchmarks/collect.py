#!/usr/bin/env python3
"""Runs the benchmarks that need a GPU, or those that need none, and joins their JSON."""

import argparse
import json
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

HERE = Path(__file__).resolve().parent

Parts = Iterator[tuple[str, object]]


def json_of(*command: str | Path) -> object:
    return json.loads(subprocess.check_output(command))


def on_gpu(build: Path) -> Parts:
    cbank = build / "bin/cbank"
    with tempfile.NamedTemporaryFile() as output:
        subprocess.run([build / "benchmarks/cbank_benchmarks", output.name], check=True)
        yield "runtime", json.loads(Path(output.name).read_text())
    yield "filters", subprocess.check_output([build / "examples/filters"], text=True)
    yield "watch", json_of(HERE / "watch/measure.py", cbank, build / "benchmarks/watch/watch_workload")
    yield "isolate", json_of(HERE / "isolate/measure.py", cbank, build / "benchmarks/isolate/isolate_workload")
    yield "python", json_of("env", f"PYTHONPATH={build}/python", HERE / "python/measure.py")
    yield "port", json_of(HERE / "port/measure.py", build / "lib/libcbank.so")


def on_host(build: Path) -> Parts:
    toolkit = Path(shutil.which("nvcc") or "").resolve().parents[1]
    yield "build", json_of(HERE / "runtime/build_costs.py", build / "lib/libcbank.so")
    yield "command", json_of(HERE / "command/measure.py", build / "bin/cbank", toolkit / "lib64")


def main() -> None:
    groups = {"gpu": on_gpu, "host": on_host}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("group", choices=groups)
    parser.add_argument("build", type=Path)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    results = {}
    for name, figures in groups[arguments.group](arguments.build):
        results[name] = figures
        # Saved as it grows, so that a failure loses no earlier part.
        arguments.output.write_text(json.dumps(results, indent=1) + "\n")
        print("Measured", name, flush=True)


if __name__ == "__main__":
    main()
