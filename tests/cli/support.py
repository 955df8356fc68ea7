"""Runs the command, and builds its inputs with the tools that CMake found."""

import atexit
import functools
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROGRAMS = HERE / "programs"
CASES = HERE.parent / "cases"
SCRATCH = Path(tempfile.mkdtemp(prefix="cbank-test-"))
atexit.register(shutil.rmtree, SCRATCH)


def tool(name):
    """The path in CBANK_TEST_<name>; skips the test if CMake found none."""
    path = os.environ.get(f"CBANK_TEST_{name}", "")
    if not path or path.endswith("NOTFOUND"):
        raise unittest.SkipTest(f"needs {name.lower()}")
    return path


def run(*command, **options):
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True,
                          check=False, **options)
    if done.returncode != 0:
        raise AssertionError(f"{command} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def cbank(*arguments, **options):
    command = [tool("COMMAND"), *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def report(*arguments):
    return json.loads(cbank(*arguments, "--format", "json").stdout)


def findings(*arguments):
    found = report("check", *arguments)
    assert not found["failures"], found["failures"]
    listed = found["findings"]
    if any(finding["rule"] == "private-copy" and finding["other_symbols"] for finding in listed):
        # A baseline has each variable of a merged finding, with its own level.
        baseline = fresh("baseline.json")
        cbank("check", *arguments, "--write-baseline", baseline)
        listed = json.loads(baseline.read_text())["findings"]
    return {(finding["severity"], finding["rule"], finding["symbol"] or None) for finding in listed}


def above_notes(found):
    return {finding for finding in found if finding[0] != "note"}


def expected(program):
    """What the `// expect: LEVEL RULE SYMBOL` comments of a program ask for."""
    text = "".join(path.read_text() for path in (PROGRAMS / program).iterdir())
    found = re.findall(r"// expect: (\w+) (\S+) ?(.*)", text)
    return {(level, rule, symbol or None) for level, rule, symbol in found}


def fresh(name):
    return Path(tempfile.mkdtemp(dir=SCRATCH)) / name


def write(name, contents):
    path = fresh(name)
    path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
    return path


def make(name, compiler, *arguments):
    output = fresh(name)
    run(tool(compiler), *arguments, "-o", output)
    return output


@functools.cache
def nvcc(name, *arguments):
    return make(name, "NVCC", "-std=c++17", "-w", *arguments)


def objects(folder, *flags):
    return [nvcc(f"{path.stem}.o", "-c", *flags, path) for path in sorted(folder.glob("*.cu"))]


def link(name, *arguments):
    """Links with the host compiler and the shared runtime, as CMake does."""
    return make(name, "CXX", *arguments, tool("CUDART"))


def stripped(path):
    return make(path.name, "STRIP", path)


def ptx(declarations, body="", target="sm_90"):
    """A module with one kernel, `k`."""
    return (
        f".version 8.0\n.target {target}\n.address_size 64\n{declarations}\n"
        f".visible .entry k(.param .u64 out)\n{{\n.reg .b32 %r<4>;\n{body}\nret;\n}}\n"
    )


def main():
    """Exits 77, which CTest reads as skipped, if any test could not run."""
    result = unittest.main(exit=False, verbosity=2).result
    if not result.wasSuccessful():
        sys.exit(1)
    sys.exit(77 if result.skipped else 0)
