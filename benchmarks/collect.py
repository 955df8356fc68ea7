#!/usr/bin/env python3
"""Runs every benchmark that belongs on a machine with a GPU, and joins their JSON."""

import argparse
import json
import shutil
import subprocess
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    build: Path = arguments.build
    library = build / "lib/libcbank.so"
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([build / "benchmarks/cbank_benchmarks", f"{folder}/runtime"], check=True)
        results = {"runtime": json.loads(Path(folder, "runtime").read_text())}
    results["filters"] = subprocess.check_output([build / "examples/filters"], text=True)
    toolkit = Path(shutil.which("nvcc") or "").resolve().parents[1]
    commands: dict[str, list[str | Path]] = {
        "watch": [HERE / "watch/measure.py", build / "bin/cbank",
                  build / "benchmarks/watch/watch_workload"],
        "isolate": [HERE / "isolate/measure.py", build / "bin/cbank",
                    build / "benchmarks/isolate/isolate_workload"],
        "python": ["env", f"PYTHONPATH={build}/python", HERE / "python/measure.py"],
        "port": [HERE / "port/measure.py", library],
        "build": [HERE / "runtime/build_costs.py", library],
        "command": [HERE / "command/measure.py", build / "bin/cbank", toolkit / "lib64"],
    }
    for name, command in commands.items():
        # Saved as it grows, so that a failure loses no earlier part.
        arguments.output.write_text(json.dumps(results, indent=1) + "\n")
        results[name] = json.loads(subprocess.check_output(command))
        print(name, results[name], flush=True)
    arguments.output.write_text(json.dumps(results, indent=1) + "\n")


if __name__ == "__main__":
    main()
