"""Each `bug/` of tests/cases that is marked for `check` draws its finding, and no `fixed/` does."""

import json
import os
import re
import sys
import sysconfig
import unittest
from pathlib import Path

from support import (
    CASES,
    fresh,
    link,
    main,
    nvcc,
    objects,
    report,
    run,
    stripped,
    tool,
)


def run_script(folder, level):
    """The programs, libraries and device code that a case's build.sh makes."""
    headers = Path(sysconfig.get_path("include"))
    if "sysconfig" in (folder / "build.sh").read_text() and not (headers / "Python.h").exists():
        raise unittest.SkipTest("needs Python's headers")
    place = fresh("app").parent
    run("sh", "-e", folder / "build.sh", cwd=place, env=os.environ | {
        "SRC": str(folder), "NVCC_APPEND_FLAGS": level,
        "PATH": f"{Path(tool('NVCC')).parent}:{Path(sys.executable).parent}:{os.environ['PATH']}"})
    return [path for path in sorted(place.iterdir()) if not path.read_bytes().startswith(b"#!")]


def without_symbols(path):
    return path if path.suffix in (".ptx", ".cubin") else stripped(path)


def builds(folder, case, levels, links=True):
    """Argument lists for `cbank check`: each level, stripped and not."""
    for level in levels:
        if (folder / "build.sh").exists():
            made = run_script(folder, level)
            yield made
            yield [without_symbols(path) for path in made]
            continue
        flags = ("-arch=sm_90", *case["nvcc_flags"].split(), level)
        built = objects(folder, *flags)
        if not links:
            yield built
            continue
        program = nvcc("app", *flags, *built) if case["nvcc_flags"] else link("app", *built)
        yield [program]
        yield [stripped(program)]


def faults(inputs):
    """For each error and warning, its rule and all of its variables."""
    found = report("check", *inputs)
    assert not found["failures"], found["failures"]
    return [(fault["rule"], {fault["symbol"], *fault.get("other_symbols", [])})
            for fault in found["findings"] if fault["severity"] != "note"]


def declared_beside(folder, symbol):
    """The words of the header that declares a variable."""
    headers = [set(re.findall(r"\w+", path.read_text())) for path in folder.glob("*.cuh")]
    return next((words for words in headers if symbol.split("::")[-1] in words), set())


class Cases(unittest.TestCase):
    """Gets a test for each case, below."""


def add_test(folder):
    case = json.loads((folder / "case.json").read_text())
    static = "check" in case["found_by"]
    rule, symbol = case.get("check_rule", case["rule"]), case["symbol"]
    # A library may be right for its one caller, and still not re-entrant.
    in_both = [("not-reentrant", {name}) for name in case.get("not_reentrant", [])]
    levels = ("-O0", "-O2") if static else ("-O2",)
    # Optimised, such a case's inline function is inlined, and its fault is gone.
    bug_levels = ("-O0",) if case["nvcc_flags"] == "-g" else levels

    def check_bug(self, inputs):
        found = faults(inputs)
        own = [fault for fault in found if fault not in in_both]
        self.assertEqual([fault for fault in in_both if fault not in found], [])
        self.assertEqual({drawn for drawn, _ in own}, {rule})
        others = [names for _, names in own if symbol is not None and symbol not in names]
        self.assertLess(len(others), len(own), f"no finding names {symbol}")
        # Each variable of one header may draw a private-copy of its own.
        for names in others:
            self.assertEqual(rule, "private-copy")
            self.assertLessEqual({name.split("::")[-1] for name in names},
                                 declared_beside(folder / "bug", symbol))

    def test(self):
        self.assertFalse(case.get("reentrant") and in_both)
        for inputs in builds(folder / "fixed", case, levels):
            # Each of a case's libraries may draw it.
            self.assertEqual({(drawn, *names) for drawn, names in faults(inputs)},
                             {(drawn, *names) for drawn, names in in_both})
        for inputs in builds(folder / "bug", case, bug_levels if static else (), case.get("bug_links", True)):
            check_bug(self, inputs)

    setattr(Cases, "test_" + folder.name.replace("-", "_"), test)


for path in sorted(CASES.glob("*/case.json")):
    if any(path.parent.glob("fixed/*.cu")):  # The rest compile their kernels at run time.
        add_test(path.parent)

if __name__ == "__main__":
    main()
