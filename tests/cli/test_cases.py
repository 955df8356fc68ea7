"""Each `bug/` of tests/cases that is marked for `check` draws its finding, and no `fixed/` does."""

import json
import unittest

from support import CASES, above_notes, findings, link, main, nvcc, objects, stripped


def builds(folder, case, levels, links=True):
    """Argument lists for `cbank check`: each level, stripped and not."""
    for level in levels:
        flags = ("-arch=sm_90", level, *case["nvcc_flags"].split())
        built = objects(folder, *flags)
        if not links:
            yield built
            continue
        program = nvcc("app", *flags, *built) if case["nvcc_flags"] else link("app", *built)
        yield [program]
        yield [stripped(program)]


class Cases(unittest.TestCase):
    """Gets a test for each case, below."""


def add_test(folder):
    case = json.loads((folder / "case.json").read_text())
    static = "check" in case["found_by"]

    def test(self):
        levels = ("-O0", "-O2") if static else ("-O2",)
        for inputs in builds(folder / "fixed", case, levels):
            self.assertEqual(above_notes(findings(*inputs)), set())
        for inputs in builds(folder / "bug", case, levels, case.get("bug_links", True)) if static else ():
            found = {one[1:] for one in above_notes(findings(*inputs))}
            self.assertEqual(found, {(case["rule"], case["symbol"])})

    setattr(Cases, "test_" + folder.name.replace("-", "_"), test)


for path in sorted(CASES.glob("*/case.json")):
    add_test(path.parent)

if __name__ == "__main__":
    main()
