#!/usr/bin/env python3
"""Writes the manual's tables and plot from docs/results.json and docs/host-results.json.

A table replaces the lines between `<!-- figures: NAME -->` and `<!-- end -->` in any page.
The plot needs matplotlib.
"""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

DOCS = Path(__file__).resolve().parents[1] / "docs"
RESULTS: dict[str, Any] = json.loads((DOCS / "results.json").read_text())
HOST_RESULTS: dict[str, Any] = json.loads((DOCS / "host-results.json").read_text())
COMPARISONS: list[dict[str, Any]] = RESULTS["runtime"]["comparisons"]


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}"


def table(head: list[str], rows: list[list[str]]) -> str:
    lines = [f"| {' | '.join(cells)} |" for cells in [head, *rows]]
    lines.insert(1, "|---" * len(head) + "|")
    return "\n".join(lines)


def matching(pattern: str) -> list[dict[str, Any]]:
    return [result for result in COMPARISONS if re.search(pattern, result["work"])]


def cost(comparison: dict[str, Any], variant: dict[str, Any]) -> str:
    return f"{number(variant['median'])} {comparison['unit'].replace('us', 'µs')}"


def against_baseline(pattern: str) -> str:
    rows = []
    for result in matching(pattern):
        baseline, *others = result["variants"]
        rows += [[result["work"].replace(" us", " µs"), f"{baseline['name']}: {cost(result, baseline)}",
                  f"{other['name']}: {cost(result, other)}",
                  f"{baseline['median'] / other['median']:.2f}×"] for other in others]
    return table(["Work", "Baseline", "Alternative", "Speed-up"], rows)


def side_by_side(pattern: str) -> str:
    chosen = matching(pattern)
    return table(["Work", *(variant["name"] for variant in chosen[0]["variants"])],
                 [[result["work"].replace(" us", " µs"),
                   *(cost(result, variant) for variant in result["variants"])] for result in chosen])


def watch_time() -> str:
    times = RESULTS["watch"]["times"]
    return table(["µs", *next(iter(times.values()))],
                 [[measure.replace(" us", " µs"), *(f"{time:.2f}" for time in row.values())]
                  for measure, row in times.items()])


def python_updates() -> str:
    updates = RESULTS["python"]["updates"]
    return table(["µs", *next(iter(updates.values())), "Against the first", "Against the second"],
                 [[work, *map(number, row.values()),
                   *(f"{time / row['cbank']:.2f}×" for name, time in row.items() if name != "cbank")]
                  for work, row in updates.items()])


def isolation() -> str:
    def cell(way: dict[str, float]) -> str:
        return number(way["us"]) + (", wrong" if way["wrong"] else "")

    shapes = RESULTS["isolate"]
    ways = list(next(iter(shapes.values())))
    return table(["µs", *ways, "Against unguarded"],
                 [[work.replace(" us", " µs"), *(cell(row[way]) if way in row else "" for way in ways),
                   f"{row['unguarded']['us'] / row['isolated']['us']:.2f}×"] for work, row in shapes.items()])


def command_speed() -> str:
    costs = HOST_RESULTS["command"]["speed"]
    return table(["On libcublasLt", "Wall time", "CPU time", "Peak memory", "Speed-up"],
                 [[f"`{name}`", f"{result['wall']:.2f} s", f"{result['cpu']:.2f} s", f"{result['mebibytes']:,.0f} MiB",
                   f"{costs['cuobjdump -res-usage']['wall'] / result['wall']:.1f}×"] for name, result in costs.items()])


def headline() -> str:
    def gain(work: str) -> str:
        (comparison,) = matching(f"^8 threads, 100 us kernel {work}$")
        times = {variant["name"]: variant["median"] for variant in comparison["variants"]}
        return f"{times['mutex'] / times['CBANK_ISOLATE']:.1f}×"

    return ("In [a micro-benchmark](docs/benchmarks.md#sharing-a-constant) of eight threads, isolation is "
            f"{gain('of 8 blocks')} as fast as a mutex with small kernels, and "
            f"{gain('that fills the GPU')} with ones that fill the GPU.")


TABLES: dict[str, Callable[[], str]] = {
    "updates": lambda: against_baseline("^(?!Blocking).*a launch"),
    "blocking": lambda: side_by_side("^Blocking"),
    "reads": lambda: side_by_side("^1 KB table,"),
    "guards": lambda: side_by_side(r"^\d thread"),
    "one thread": lambda: side_by_side("^One thread"),
    "isolate": isolation,
    "headline": headline,
    "python updates": python_updates,
    "command speed": command_speed,
    "watch time": watch_time,
}


def plot() -> None:
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "cbank", "font.size": 10})
    chosen = matching("^1 KB table,")
    figure = Figure(figsize=(9, 2.3), layout="constrained")
    for axes, result in zip(figure.subplots(1, len(chosen), sharey=True), chosen):
        times = [variant["median"] for variant in result["variants"]]
        bars = axes.barh([variant["name"] for variant in result["variants"]], times,
                         color=["#1f6fb2" if time == min(times) else "#b8c2cc" for time in times])
        axes.bar_label(bars, [f"{number(time)} ms" for time in times], padding=3)
        axes.set(title=result["work"].split(", ")[1].capitalize(), xticks=[],
                 xlim=(0, 1.5 * max(times)), ylim=(len(times) - 0.5, -0.5))
        axes.spines[["top", "right", "bottom"]].set_visible(False)
    figure.savefig(DOCS / "storage.svg", metadata={"Date": None, "Creator": None})


def main() -> None:
    for page in [DOCS.parent / "README.md", *DOCS.glob("**/*.md")]:
        page.write_text(re.sub(r"(<!-- figures: (.*?) -->\n).*?(<!-- end -->)",
                               lambda found: f"{found[1]}{TABLES[found[2]]()}\n{found[3]}",
                               page.read_text(), flags=re.DOTALL))
    plot()


if __name__ == "__main__":
    main()
