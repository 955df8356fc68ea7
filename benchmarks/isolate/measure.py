#!/usr/bin/env python3
"""Prints as JSON what a call takes unguarded, under a mutex, and under `cbank isolate`."""

import argparse
import json
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any


def compare(ways: dict[str, list[str]], rounds: int) -> dict[str, dict[str, dict[str, float]]]:
    """By shape and then by way, the median time and all wrong results. The ways take turns."""
    runs: list[dict[str, Any]] = [
        {way: json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
         for way, command in ways.items()} for _ in range(rounds)]
    return {shape: {way: {"us": statistics.median(run[way][shape]["us"] for run in runs),
                          "wrong": sum(run[way][shape]["wrong"] for run in runs)} for way in ways}
            for shape in runs[0]["unguarded"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cbank")
    parser.add_argument("workload")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    isolated = [options.cbank, "isolate", "--"]
    workload = [options.workload]
    training = [sys.executable, str(Path(__file__).with_name("training.py"))]
    results = compare({"unguarded": workload, "mutex": [*workload, "mutex"],
                       "isolated": isolated + workload}, options.rounds)
    results |= compare({"unguarded": training, "isolated": isolated + training}, options.rounds)
    if any(ways["isolated"]["wrong"] for ways in results.values()):
        sys.exit(f"a kernel read another call's value: {results}")
    print(json.dumps(results, indent=1))


if __name__ == "__main__":
    main()
