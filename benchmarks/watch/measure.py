#!/usr/bin/env python3
"""Measures what `cbank run` costs, beside the unwatched program and compute-sanitizer."""

import argparse
import json
import statistics
import subprocess
import time


def run(command: list[str]) -> list[dict[str, float]]:
    """The JSON lines that a workload prints."""
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return [json.loads(line) for line in output.splitlines() if line.startswith("{")]


def compare_times(cbank: str, workload: str, repeats: int) -> None:
    watchers = {"alone": [], "cbank run": [cbank, "run", "--"],
                "compute-sanitizer": ["compute-sanitizer"]}
    results: dict[str, list[dict[str, float]]] = {name: [] for name in watchers}
    for _ in range(repeats):
        for name, prefix in watchers.items():
            start = time.perf_counter()
            [times] = run([*prefix, workload])
            results[name].append(times | {"whole process, ms": 1e3 * (time.perf_counter() - start)})

    print(f"| us, median (range) of {repeats} runs | " + " | ".join(watchers) + " |")
    print("|---" * (len(watchers) + 1) + "|")
    for measure in results["alone"][0]:
        columns = [[each[measure] for each in runs] for runs in results.values()]
        cells = [f"{statistics.median(c):.2f} ({min(c):.2f} to {max(c):.2f})" for c in columns]
        print(f"| {measure} | " + " | ".join(cells) + " |", flush=True)


def show_memory(cbank: str, workload: str) -> None:
    for point in run([cbank, "run", "--", workload, "memory"]):
        print(f"after {point['launches']:,} launches: the program has peaked at "
              f"{point['program_kib']:,} KiB and cbank at {point['parent_kib']:,} KiB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["time", "memory"])
    parser.add_argument("cbank")
    parser.add_argument("workload")
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    if options.what == "time":
        compare_times(options.cbank, options.workload, options.repeats)
    else:
        show_memory(options.cbank, options.workload)


if __name__ == "__main__":
    main()
