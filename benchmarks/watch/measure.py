#!/usr/bin/env python3
"""Prints as JSON what `cbank run` costs, beside the unwatched program and compute-sanitizer."""

import argparse
import json
import statistics
import subprocess


def run(command: list[str]) -> list[dict[str, float]]:
    """The JSON lines that a workload prints."""
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return [json.loads(line) for line in output.splitlines() if line.startswith("{")]


def compare_times(cbank: str, workload: str, repeats: int) -> dict[str, dict[str, float]]:
    """Median microseconds, by measure and then by watcher. The watchers take turns."""
    watchers: dict[str, list[str]] = {
        "alone": [], "cbank run": [cbank, "run", "--"],
        "compute-sanitizer": ["compute-sanitizer"]}
    rounds = [{name: run([*prefix, workload])[0] for name, prefix in watchers.items()}
              for _ in range(repeats)]
    return {measure: {name: statistics.median(one[name][measure] for one in rounds)
                      for name in watchers} for measure in rounds[0]["alone"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cbank")
    parser.add_argument("workload")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    print(json.dumps({"times": compare_times(options.cbank, options.workload, options.repeats),
                      "memory": run([options.cbank, "run", "--", options.workload, "memory"])},
                     indent=1))


if __name__ == "__main__":
    main()
