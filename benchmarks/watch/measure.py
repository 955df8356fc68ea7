#!/usr/bin/env python3
"""Prints as JSON what `cbank run` costs, beside no watcher, an idle one and compute-sanitizer."""

import argparse
import json
import statistics
import subprocess
import time
from pathlib import Path


def run(command: list[str]) -> list[dict[str, float]]:
    """The JSON lines that a workload prints."""
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return [json.loads(line) for line in output.splitlines() if line.startswith("{")]


def compare_times(cbank: str, workload: str, repeats: int) -> dict[str, dict[str, float]]:
    """Median microseconds, by measure and then by watcher. The watchers take turns."""
    idle = Path(workload).with_name("libwatch_idle_watcher.so").resolve(strict=True)
    watchers: dict[str, list[str]] = {
        "alone": [], "empty callbacks": ["env", f"CUDA_INJECTION64_PATH={idle}"],
        "cbank run": [cbank, "run", "--"], "compute-sanitizer": ["compute-sanitizer"]}
    rounds = [{name: run([*prefix, workload])[0] for name, prefix in watchers.items()}
              for _ in range(repeats)]
    return {measure: {name: statistics.median(times[name][measure] for times in rounds)
                      for name in watchers} for measure in rounds[0]["alone"]}


def compare_loads(cbank: str, workload: str, repeats: int) -> dict[str, dict[str, float]]:
    """Medians for many streams. A whole run includes the start of CUDA, and the rest of the analysis."""
    watchers: dict[str, list[str]] = {"alone": [], "cbank run": [cbank, "run", "--"]}

    def once(mode: str) -> dict[str, float]:
        measures: dict[str, float] = {}
        for name, prefix in watchers.items():
            start = time.monotonic()
            result = run([*prefix, workload, mode])[0]
            measures |= {f"loop {name}": result["seconds"], f"whole {name}": time.monotonic() - start}
        return measures | {"parent_kib": result["parent_kib"]}

    rounds = {mode: [once(mode) for _ in range(repeats)] for mode in ("slots", "events")}
    return {mode: {key: round(statistics.median(measures[key] for measures in runs), 3) for key in runs[0]}
            for mode, runs in rounds.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cbank")
    parser.add_argument("workload")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    print(json.dumps({"times": compare_times(options.cbank, options.workload, options.repeats),
                      "loads": compare_loads(options.cbank, options.workload, options.repeats),
                      "memory": run([options.cbank, "run", "--", options.workload, "memory"])},
                     indent=1))


if __name__ == "__main__":
    main()
