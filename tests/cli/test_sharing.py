"""not-reentrant beyond a library's calls: objects, a program's own threads, Python, CBANK_ISOLATE."""

import re
import unittest
from pathlib import Path

from support import PROGRAMS, expected, findings, link, main, objects, report, stripped, tool

LEVELS = ("-O0", "-O2")


def compiled(program, *flags):
    return objects(PROGRAMS / program, "-arch=sm_90", "-Xcompiler=-fPIC", *flags)


def library(*inputs):
    return link("libsample.so", "-shared", "-Wl,-soname,libsample.so", *inputs)


def banks():
    """What links cbank::banks."""
    shared = Path(tool("LIBRARY"))
    flags = re.findall(r"--\w+=\w+", shared.with_name("cbank-banks.flags").read_text())
    return [*(f"-Wl,{flag}" for flag in flags), shared.with_name("libcbank-banks.a"), shared]


class Sharing(unittest.TestCase):
    def assert_draws(self, build, wanted):
        for level in LEVELS:
            path = build(level)
            for binary in (path, stripped(path)):
                with self.subTest(level=level, is_stripped=binary != path):
                    self.assertEqual(findings(binary), wanted)

    def test_objects_and_setters(self):
        self.assert_draws(lambda level: library(*compiled("objects", level)), expected("objects"))

    def test_an_objects_setters_may_be_a_programs_own(self):
        found = findings(*compiled("objects", "-O2"))
        self.assertIn(("warning", "not-reentrant", "constructed"), found)
        self.assertNotIn("set_apart", {symbol for _, _, symbol in found})

    def test_one_finding_names_all_of_a_constructors_variables(self):
        found = report("check", library(*compiled("objects", "-O2")))["findings"]
        (own,) = (finding for finding in found if "grid::grid" in finding["message"])
        self.assertEqual((own["symbol"], own["other_symbols"]), ("constructed", ["second"]))
        self.assertIn("grid::apply", own["message"])

    def test_a_programs_threads(self):
        self.assert_draws(
            lambda level: link("app", "-fopenmp", *compiled("threads", level, "-Xcompiler=-fopenmp")),
            expected("threads"))

    def test_a_programs_streams(self):
        self.assert_draws(lambda level: link("app", *compiled("streams", level)), expected("streams"))

    def test_an_extension_that_keeps_the_interpreters_lock(self):
        self.assert_draws(lambda level: library(*compiled("extension", level)), expected("extension"))

    def test_an_extension_that_lets_go_of_it(self):
        self.assertEqual(findings(library(*compiled("extension", "-O2", "-DRELEASES"))),
                         {("warning", rule, symbol) for _, rule, symbol in expected("extension")})

    def test_variables_that_are_isolated(self):
        self.assert_draws(
            lambda level: library(*compiled("isolated", level, f"-I{tool('INCLUDE')}"), *banks()),
            expected("isolated"))


if __name__ == "__main__":
    main()
