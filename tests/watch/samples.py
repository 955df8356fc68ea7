#!/usr/bin/env python3
"""Checks `cbank run`'s findings on the cases in tests/cases and the programs in programs/.

  samples.py replay CBANK                 analyses the traces in traces/; needs no GPU
  samples.py live CBANK [--record DIR]    builds and watches each sample; DIR gets new traces
  samples.py isolated CBANK               builds each fixed case, and runs it under `cbank isolate`

Each takes --only PATTERN, for the samples whose names fit.

A sample must draw the errors and warnings that it states, as "LEVEL RULE SYMBOL", and no other. A
case's bug has them under "run_finds" in case.json. A program prints each after "expect ", or prints
"skipped: REASON" if it cannot run.
"""

import argparse
import fnmatch
import importlib.util
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
PROGRAMS = HERE / "programs"
TRACES = HERE / "traces"
SKIPPED = 77
TIMED_OUT = 124
PATIENCE = 120  # Seconds.
LONGEST_TRACE = 2000  # Lines.


class Skipped(Exception):
    """This machine cannot check a sample."""


@dataclass
class Sample:
    name: str
    sources: list[Path]
    flags: list[str] = field(default_factory=list)
    arguments: list[str] = field(default_factory=list)
    environment: dict[str, str] = field(default_factory=dict)
    case: dict[str, Any] | None = None
    needs: str = ""  # A Python package.
    built: str = ""  # A program of the project's own build, in place of sources.
    header: str = ""  # One that not every machine has.
    failure: str = ""  # Part of the reason why it cannot be watched.
    recorded: bool = True  # Whether traces/ keeps its trace.

    @property
    def is_bug(self) -> bool:
        return self.name.endswith(".bug")


def cases() -> list[Sample]:
    found = []
    for path in sorted((HERE.parent / "cases").glob("*/case.json")):
        case = json.loads(path.read_text())
        for side in ["bug", "fixed"] if "run" in case["found_by"] else ["fixed"]:
            scripts = list((path.parent / side).glob("main.py"))
            sources = scripts or sorted((path.parent / side).glob("*.cu"))
            found.append(Sample(f"{path.parent.name}.{side}", sources, case["nvcc_flags"].split(),
                                case=case, needs="cupy" if scripts else "",
                                recorded=case["found_by"] != ["check"]))
    return found


def programs() -> list[Sample]:
    def program(name: str, source: str, **rest: Any) -> Sample:
        return Sample(name, [PROGRAMS / source], **rest)

    def both_streams(name: str, source: str, flags: list[str], **rest: Any) -> list[Sample]:
        """Stream 0's two meanings reach the driver through different calls."""
        return [program(name, source, flags=flags, **rest),
                program(f"{name}-per-thread", source, flags=flags + per_thread, recorded=False,
                        **rest)]

    def both_orders(name: str, source: str, flags: list[str]) -> list[Sample]:
        return [*both_streams(name, source, flags),
                *both_streams(f"{name}-racy", source, flags, arguments=["racy"])]

    per_thread = ["--default-stream=per-thread", "-cudart=shared"]
    eager = {"CUDA_MODULE_LOADING": "EAGER"}
    driver = ["-lcuda", "-lnvrtc"]
    other_gpu = ["-gencode=arch=compute_121,code=sm_121"]
    copies = HERE.parent / "cases" / "static-in-header"
    return [
        *both_orders("ways", "ways.cu", []),
        *both_orders("driver-ways", "driver_ways.cu", ["-lcuda"]),
        *both_orders("old-calls", "old_calls.cu", ["-lcuda"]),
        program("ways-racy-rdc", "ways.cu", flags=["-rdc=true"], arguments=["racy"],
                recorded=False),
        program("ways-racy-eager", "ways.cu", arguments=["racy"], environment=eager,
                recorded=False),
        *both_streams("orderings", "orderings.cu", []),
        *both_streams("driver-orderings", "driver_orderings.cu", ["-lcuda"]),
        *both_streams("vulkan", "vulkan.cu", ["-lvulkan"], header="vulkan/vulkan.h"),
        *both_streams("opengl", "opengl.cu", ["-lcuda", "-lEGL", "-lOpenGL"], header="EGL/egl.h"),
        program("late-orderings", "late_orderings.cu", flags=["-lcuda"]),
        program("replays", "replays.cu"),
        program("lifetimes", "lifetimes.cu", flags=["-lcuda"]),
        *(program(ending, "endings.cu", flags=["-lcupti"], arguments=[ending], failure=failure)
          for ending, failure in {"illegal-address": "", "unnoticed-trap": "",
                                  "finalize": "CUPTI was detached",
                                  "lost-child": "was not watched"}.items()),
        Sample("banks", [], built="tests/watch/watch_banked"),
        Sample("isolation", [], built="tests/watch/watch_isolated", recorded=False),
        program("shared-events", "shared_events.cu"),
        program("green-contexts", "green_contexts.cu", flags=["-lcuda"]),
        program("device-launches", "device_launches.cu", flags=["-rdc=true"]),
        program("orderings-debug", "orderings.cu", flags=["-G"], recorded=False),
        program("values", "values.cu"),
        program("values-optimised", "values.cu", flags=["-O2"], recorded=False),
        program("values-stripped", "values.cu", flags=["-O2", "-Xlinker=-s"], recorded=False),
        program("driver", "driver.cu", flags=driver),
        program("driver-eager", "driver.cu", flags=driver, environment=eager, recorded=False),
        program("threads", "threads.cu", recorded=False),
        program("processes", "processes.cu"),
        program("no-code", "no_code.cu", flags=other_gpu),
        program("no-code-eager", "no_code.cu", flags=other_gpu, environment=eager, recorded=False),
        program("subscriber", "subscriber.cu", flags=["-lcupti"], failure="another subscriber"),
        program("cupy", "cupy_kernels.py", needs="cupy"),
        program("libraries", "torch_libraries.py", needs="torch", recorded=False),
        program("torch", "torch_training.py", needs="torch", recorded=False),
        Sample("static-in-header-eager.bug", sorted(copies.glob("bug/*.cu")), environment=eager,
               case=json.loads((copies / "case.json").read_text()), recorded=False),
    ]


def judge(sample: Sample, report: dict[str, Any], output: str) -> list[str]:
    """What is wrong with a report, given what the sample printed."""
    findings = [each for each in report["findings"] if each["severity"] != "note"]
    found = {f"{each['severity']} {each['rule']} {symbol or '-'}"
             for each in findings for symbol in [each["symbol"], *each["other_symbols"]]}
    faults = [f"failure: {each['message']}" for each in report.get("failures", [])]
    if sample.failure:
        return [] if any(sample.failure in each for each in faults) else ["no such failure"]
    if sample.sources and sample.sources[0].suffix == ".py":
        faults += [f"not at a line of the script: {each['message']}" for each in findings
                   if Path(each["file"] or "").name != sample.sources[0].name or not each["line"]]
        faults += [f"advice for C++: {each['fix']}" for each in findings
                   if "cbank::" in each["fix"] or "CBANK_" in each["fix"]]
    expected = {line.removeprefix("expect ") for line in output.splitlines()
                if line.startswith("expect ")}
    if sample.case is not None and sample.is_bug:
        expected = set(sample.case["run_finds"])
        if sum(each["rule"] == sample.case["rule"] for each in findings) != sample.case.get("causes", 1):
            faults.append("its causes do not have exactly one finding each")
    faults += [f"missed: {each}" for each in sorted(expected - found)]
    return faults + [f"unexpected: {each}" for each in sorted(found - expected)]


def replay(sample: Sample, cbank: str) -> list[str]:
    trace = TRACES / f"{sample.name}.jsonl"
    # Whoever adds a case may have no GPU to record it on.
    if sample.case and not trace.exists():
        raise Skipped("it has not been recorded")
    done = subprocess.run([cbank, "check", "--format", "json", trace], capture_output=True,
                          check=False)
    output = "" if sample.case else trace.with_suffix(".txt").read_text()
    return judge(sample, json.loads(done.stdout), output)


def build(sample: Sample, scratch: Path, cbank: str) -> list[str]:
    """Gives the command that runs the sample."""
    if sample.built:
        return [str(Path(cbank).resolve().parents[1] / sample.built)]
    if sample.needs:
        if not importlib.util.find_spec(sample.needs):
            raise Skipped(f"{sample.needs} is not installed")
        return [sys.executable, str(sample.sources[0])]
    if sample.header and subprocess.run(["c++", "-E", "-xc++", "-include", sample.header, os.devnull],
                                        capture_output=True, check=False).returncode != 0:
        raise Skipped(f"{sample.header} is not installed")
    folder = sample.sources[0].parent
    # A trace must not hold this machine's folders.
    debug = ["-g", f"-Xcompiler=-fdebug-prefix-map={folder}=.,-fdebug-prefix-map=/usr/="]
    if (folder / "build.sh").exists():
        subprocess.run(["sh", "-e", folder / "build.sh"], cwd=scratch, check=True,
                       env=os.environ | {"SRC": str(folder), "NVCC_APPEND_FLAGS": " ".join(debug)})
        return [str(scratch / "app")]
    own_target = any(flag.startswith("-gencode") for flag in sample.flags)
    subprocess.run(["nvcc", "-std=c++17", "-w", *([] if own_target else ["-arch=native"]),
                    *debug, *sample.flags,
                    *(source.name for source in sample.sources), "-o", scratch / "app"],
                   cwd=folder, check=True)
    return [str(scratch / "app"), *sample.arguments]


def for_keeping(trace: str, scratch: Path) -> str:
    """Without this machine's folders, or the later rounds of a long loop."""
    lines = trace.replace(f"{HERE.parents[1]}/", "").replace(f"{scratch}/", "").splitlines(keepends=True)
    if len(lines) > LONGEST_TRACE:
        repeated = ("submit", "host_wait", "wait_begin", "wait_end")
        lines[LONGEST_TRACE // 4:] = [line for line in lines[LONGEST_TRACE // 4:]
                                      if json.loads(line)["event"] not in repeated]
    return "".join(lines)


def live(sample: Sample, cbank: str, record: Path | None) -> list[str]:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        command = build(sample, scratch, cbank)
        # cbank passes the signal on, and then still writes the trace.
        done = subprocess.run(
            ["timeout", "--foreground", "--kill-after=10", str(PATIENCE), cbank, "run",
             "--report", scratch / "report", "--record", scratch / "trace", "--", *command],
            capture_output=True, text=True, timeout=PATIENCE + 20,
            env=os.environ | sample.environment, check=False)
        if done.returncode == TIMED_OUT:
            return [f"no end after {PATIENCE} s; it printed {done.stdout!r}; its last events:",
                    *(scratch / "trace").read_text().splitlines()[-5:], done.stderr]
        if done.stdout.startswith("skipped: "):
            raise Skipped(done.stdout.removeprefix("skipped: ").strip())
        report = json.loads((scratch / "report").read_text())
        if record is not None and sample.recorded:
            trace = for_keeping((scratch / "trace").read_text(), scratch)
            (record / f"{sample.name}.jsonl").write_text(trace)
            if sample.case is None:
                (record / f"{sample.name}.txt").write_text(done.stdout)
    faults = judge(sample, report, done.stdout)
    has_faults = any(each["severity"] != "note" for each in report["findings"])
    has_failed = "exited with status" in done.stderr and not sample.is_bug
    if done.returncode != (2 if sample.failure else int(has_faults)) or has_failed:
        faults.append(f"exit status {done.returncode}")
    if sample.case and (done.stdout.strip() == sample.case["right_output"]) == sample.is_bug:
        faults.append(f"output: {done.stdout.strip()}")
    return faults + [done.stderr] if faults else []


def isolated(sample: Sample, cbank: str) -> list[str]:
    assert sample.case is not None
    with tempfile.TemporaryDirectory() as name:
        done = subprocess.run([cbank, "isolate", "--", *build(sample, Path(name), cbank)],
                              capture_output=True, text=True, timeout=PATIENCE, check=False)
    is_right = (done.returncode, done.stdout.strip()) == (0, sample.case["right_output"])
    return [] if is_right else [done.stdout, done.stderr]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("mode", choices=["replay", "live", "isolated"])
    parser.add_argument("cbank")
    parser.add_argument("--record", type=Path, metavar="DIR")
    parser.add_argument("--only", default="*", metavar="PATTERN")
    options = parser.parse_args()

    samples = programs()[::-1] + cases()  # The slowest first.
    samples = [each for each in samples if fnmatch.fnmatch(each.name, options.only)]
    if options.mode == "replay":
        samples = [each for each in samples if each.recorded]
    if options.mode == "isolated":
        samples = [each for each in samples if each.case and not each.is_bug]

    def check(sample: Sample) -> tuple[str, list[str]]:
        try:
            faults = (replay(sample, options.cbank) if options.mode == "replay"
                      else isolated(sample, options.cbank) if options.mode == "isolated"
                      else live(sample, options.cbank, options.record))
        except Skipped as reason:
            return "skipped", [str(reason)]
        except (subprocess.SubprocessError, OSError) as error:
            faults = [str(error)]
        return "FAILED" if faults else "ok", faults

    counts: Counter[str] = Counter()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for sample, (outcome, details) in zip(samples, pool.map(check, samples)):
            print("\n  ".join([f"{outcome} {sample.name}", *details]), flush=True)
            counts[outcome] += 1
    print(f"{counts['ok']} of {len(samples)} samples as expected, {counts['skipped']} skipped")
    return 1 if counts["FAILED"] else SKIPPED if counts["skipped"] else 0


if __name__ == "__main__":
    sys.exit(main())
