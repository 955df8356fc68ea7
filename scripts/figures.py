#!/usr/bin/env python3
"""Writes the manual's tables and plot from docs/results.json.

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
COMPARISONS: list[dict[str, Any]] = RESULTS["runtime"]["comparisons"]


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}"


def table(head: list[str], rows: list[list[str]]) -> str:
    lines = [f"| {' | '.join(cells)} |" for cells in [head, *rows]]
    lines.insert(1, "|---" * len(head) + "|")
    return "\n".join(lines)


def matching(pattern: str) -> list[dict[str, Any]]:
    return [one for one in COMPARISONS if re.search(pattern, one["work"])]


def cost(comparison: dict[str, Any], variant: dict[str, Any]) -> str:
    return f"{number(variant['median'])} {comparison['unit'].replace('us', 'µs')}"


def against_baseline(pattern: str) -> str:
    rows = []
    for one in matching(pattern):
        baseline, *others = one["variants"]
        rows += [[one["work"].replace(" us", " µs"), f"{baseline['name']}: {cost(one, baseline)}",
                  f"{other['name']}: {cost(one, other)}",
                  f"{baseline['median'] / other['median']:.2f}×"] for other in others]
    return table(["Work", "Baseline", "Alternative", "Speed-up"], rows)


def side_by_side(pattern: str) -> str:
    chosen = matching(pattern)
    return table(["Work", *(variant["name"] for variant in chosen[0]["variants"])],
                 [[one["work"].replace(" us", " µs"),
                   *(cost(one, variant) for variant in one["variants"])] for one in chosen])


def growth() -> str:
    rows = []
    for one in matching("^Growth"):
        small, large = one["variants"]
        rows.append([one["work"].removeprefix("Growth: ").capitalize(), cost(one, small),
                     cost(one, large), f"{large['median'] / small['median']:.1f}×"])
    return table(["Work", "2,000", "20,000", "Ratio"], rows)


def build_costs() -> str:
    return table(["Work", "Plain CUDA", "cbank", "cbank's first call"],
                 [[work, *(number(costs[key]) if key in costs else ""
                           for key in ("plain", "cbank", "first call"))]
                  for work, costs in RESULTS["build"].items()])


def port() -> str:
    return table(["Build", "Mean dye", "Run, ms", "Rebuild after one edit, s"],
                 [[name, f"{one['mean_dye']:.4f}", number(one["run_ms"]), number(one["rebuild_s"])]
                  for name, one in RESULTS["port"].items()])


def watch_time() -> str:
    times = RESULTS["watch"]["times"]
    return table(["µs", *next(iter(times.values()))],
                 [[measure.replace(" us", " µs"), *(f"{time:.2f}" for time in row.values())]
                  for measure, row in times.items()])


def watch_loads() -> str:
    names = {"slots": "Upload the stream's slot, and launch", "events": "Launch, and record a new event"}
    return table(["Each step", "Loop alone", "Loop under cbank run", "Whole run alone",
                  "Whole run under cbank run", "cbank's peak"],
                 [[names[mode],
                   *(f"{load[f'{part} {watcher}']:.2f} s" for part in ("loop", "whole")
                     for watcher in ("alone", "cbank run")),
                   f"{load['parent_kib'] / 1024:.0f} MiB"]
                  for mode, load in RESULTS["watch"]["loads"].items()])


def watch_memory() -> str:
    first, *_, last = RESULTS["watch"]["memory"]
    return table(["Launches", "The program's peak, KiB", "cbank's peak, KiB"],
                 [[f"{point[key]:,}" for key in ("launches", "program_kib", "parent_kib")]
                  for point in (first, last)])


def python_updates() -> str:
    updates = RESULTS["python"]["updates"]
    return table(["µs", *next(iter(updates.values())), "Against the first", "Against the second"],
                 [[work, *map(number, row.values()),
                   *(f"{time / row['cbank']:.2f}×" for name, time in row.items() if name != "cbank")]
                  for work, row in updates.items()])


def python_leases() -> str:
    leases = RESULTS["python"]["leases"]
    return table(["µs", *next(iter(leases.values())), "Speed-up"],
                 [[work, *map(number, row.values()), f"{row['Lock and a wait'] / row['lease']:.2f}×"]
                  for work, row in leases.items()])


def python_imports() -> str:
    return table(["After NumPy", "ms"],
                 [[f"`{statement}`", str(time)] for statement, time in RESULTS["python"]["imports"].items()])


def isolation() -> str:
    def cell(way: dict[str, float]) -> str:
        return number(way["us"]) + (", wrong" if way["wrong"] else "")

    shapes = RESULTS["isolate"]
    ways = list(next(iter(shapes.values())))
    return table(["µs", *ways, "Against unguarded"],
                 [[work.replace(" us", " µs"), *(cell(row[way]) if way in row else "" for way in ways),
                   f"{row['unguarded']['us'] / row['isolated']['us']:.2f}×"] for work, row in shapes.items()])


def command_speed() -> str:
    costs = RESULTS["command"]["speed"]
    return table(["On libcublasLt", "Wall time", "CPU time", "Peak memory", "Speed-up"],
                 [[f"`{name}`", f"{one['wall']:.2f} s", f"{one['cpu']:.2f} s", f"{one['mebibytes']:,.0f} MiB",
                   f"{costs['cuobjdump -res-usage']['wall'] / one['wall']:.1f}×"] for name, one in costs.items()])


def command_scaling() -> str:
    return table(["From 1,000 to 10,000", "`ls`", "`check`"],
                 [[what, *(f"{few:.3f} s to {many:.3f} s ({many / few:.1f}×)" for few, many in row.values())]
                  for what, row in RESULTS["command"]["scaling"].items()])


def command_toolkit() -> str:
    keys = ["libraries", "unreadable", "errors", "warnings", "notes", "sizes", "equal sizes"]
    return table([key.capitalize() for key in keys],
                 [[str(RESULTS["command"]["toolkit"].get(key, 0)) for key in keys]])


def headlines() -> str:
    def gain(work: str, slow: int | str = 0, fast: int | str = 1) -> str:
        (one,) = matching(f"^{work}$")
        times = {key: variant["median"]
                 for index, variant in enumerate(one["variants"]) for key in (index, variant["name"])}
        return f"{times[slow] / times[fast]:.1f}×"

    def updates(suffix: str) -> str:
        return ", ".join(gain(f"64 B to {copies} and a launch{suffix}")
                         for copies in ("1 copy", "8 copies", "64 copies"))

    readers = "64 B to 8 readers among 64 files and a launch"
    lookups = "1 KB table, index differs by thread"
    launch = RESULTS["watch"]["times"]["launch, sustained"]
    return table(["Work", "With cbank"], [
        ["8 threads with `CBANK_ISOLATE`, against a mutex",
         f"{gain('8 threads, 100 us kernel of 8 blocks', 'mutex', 'CBANK_ISOLATE')} as fast with small kernels; "
         + f"{gain('8 threads, 100 us kernel that fills the GPU', 'mutex', 'CBANK_ISOLATE')} with ones that fill the GPU"],
        ["Updating a constant in 1, 8 and 64 files, plus a launch",
         f"{updates('')}; on the default (legacy) stream {updates(', legacy stream')}"],
        ["The same, against uploads in only the 8 of 64 files that read it",
         f"{gain(readers)}, which is slower; {gain(readers + ', trimmed')} after `cbank trim`"],
        ["Reading a 1 KB array with a different index in each thread",
         f"{gain(lookups)} as a table; at fixed offsets a table is slower, {gain('1 KB table, fixed offsets')}"],
        ["A launch under `cbank run`",
         f"{launch['cbank run'] - launch['alone']:.1f} µs longer; compute-sanitizer adds "
         + f"{launch['compute-sanitizer'] - launch['alone']:.0f} µs"]])


TABLES: dict[str, Callable[[], str]] = {
    "updates": lambda: against_baseline("^(?!Blocking).*a launch"),
    "blocking": lambda: side_by_side("^Blocking"),
    "reads": lambda: side_by_side("^1 KB table,"),
    "kernels": lambda: against_baseline("^AES|^Rays|^Calls"),
    "guards": lambda: side_by_side(r"^\d thread"),
    "one thread": lambda: side_by_side("^One thread"),
    "bank creation": lambda: side_by_side("^Make a bank of"),
    "bank creation beside launches": lambda: side_by_side("^Make a bank beside"),
    "deep copy": lambda: against_baseline("^Upload"),
    "deep copy by length": lambda: side_by_side("by length"),
    "bystanders": lambda: side_by_side("^Beside"),
    "growth": growth,
    "reserve": lambda: side_by_side("^Memory held"),
    "isolate": isolation,
    "build": build_costs,
    "port": port,
    "headlines": headlines,
    "filters": lambda: f"```console\n$ filters\n{RESULTS['filters']}```",
    "python updates": python_updates,
    "python leases": python_leases,
    "python imports": python_imports,
    "command speed": command_speed,
    "command scaling": command_scaling,
    "command toolkit": command_toolkit,
    "watch time": watch_time,
    "watch loads": watch_loads,
    "watch memory": watch_memory,
}


def plot() -> None:
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "cbank", "font.size": 10})
    chosen = matching("^1 KB table,")
    figure = Figure(figsize=(9, 2.3), layout="constrained")
    for axes, one in zip(figure.subplots(1, len(chosen), sharey=True), chosen):
        times = [variant["median"] for variant in one["variants"]]
        bars = axes.barh([variant["name"] for variant in one["variants"]], times,
                         color=["#1f6fb2" if time == min(times) else "#b8c2cc" for time in times])
        axes.bar_label(bars, [f"{number(time)} ms" for time in times], padding=3)
        axes.set(title=one["work"].split(", ")[1].capitalize(), xticks=[],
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
