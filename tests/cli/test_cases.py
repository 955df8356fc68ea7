"""Each `bug/` of tests/cases that is marked for `check` draws its finding, and no `fixed/` does."""

import json
import os
import unittest
from pathlib import Path

from support import (
    CASES,
    above_notes,
    findings,
    fresh,
    link,
    main,
    nvcc,
    objects,
    run,
    stripped,
    tool,
)


def run_script(folder, level):
    """The program and the libraries that a case's build.sh makes."""
    place = fresh("app").parent
    run("sh", "-e", folder / "build.sh", cwd=place, env=os.environ | {
        "SRC": str(folder), "NVCC_APPEND_FLAGS": level,
        "PATH": f"{Path(tool('NVCC')).parent}:{os.environ['PATH']}"})
    return sorted(place.iterdir())


def builds(folder, case, levels, links=True):
    """Argument lists for `cbank check`: each level, stripped and not."""
    for level in levels:
        if (folder / "build.sh").exists():
            made = run_script(folder, level)
            yield made
            yield [stripped(one) for one in made]
            continue
        flags = ("-arch=sm_90", level, *case["nvcc_flags"].split())
        built = objects(folder, *flags)
        if not links:
            yield built
            continue
        program = nvcc("app", *flags, *built) if case["nvcc_flags"] else link("app", *built)
        yield [program]
        yield [stripped(program)]


def faults(inputs):
    return {one[1:] for one in above_notes(findings(*inputs))}


class Cases(unittest.TestCase):
    """Gets a test for each case, below."""


def add_test(folder):
    case = json.loads((folder / "case.json").read_text())
    static = "check" in case["found_by"]
    # A library may be right for its one caller, and still not re-entrant.
    in_both = {("not-reentrant", name) for name in case.get("not_reentrant", [])}

    def test(self):
        levels = ("-O0", "-O2") if static else ("-O2",)
        for inputs in builds(folder / "fixed", case, levels):
            self.assertEqual(faults(inputs), in_both)
        for inputs in builds(folder / "bug", case, levels, case.get("bug_links", True)) if static else ():
            self.assertEqual(faults(inputs), {(case["rule"], case["symbol"])} | in_both)

    setattr(Cases, "test_" + folder.name.replace("-", "_"), test)


for path in sorted(CASES.glob("*/case.json")):
    if any(path.parent.glob("fixed/*.cu")):  # The rest compile their kernels at run time.
        add_test(path.parent)

if __name__ == "__main__":
    main()
