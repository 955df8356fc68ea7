"""cbank_check() fails a build that has a finding, each time, until it is accepted."""

import subprocess
import unittest

from support import HERE, cbank, main, objects, run, tool, write

ROOT = HERE.parent.parent
PROJECT = """
cmake_minimum_required(VERSION 3.25)
project(user LANGUAGES CXX)
include("{root}/cmake/cbank_check.cmake")
add_executable(cbank::cli IMPORTED)
set_target_properties(cbank::cli PROPERTIES IMPORTED_LOCATION "{command}")
foreach(name IN ITEMS strict ignoring accepting tight)
  add_executable(${{name}} {objects})
  set_target_properties(${{name}} PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(${{name}} PRIVATE "{cudart}")
endforeach()
cbank_check(strict)
cbank_check(ignoring IGNORE "private-copy:amp_*" FAIL_ON note)
cbank_check(accepting BASELINE baseline.json)
cbank_check(tight BUDGET 2 IGNORE private-copy)
"""


class CMakeFunction(unittest.TestCase):
    def test_the_faulty_example(self):
        built = " ".join(f'"{path}"' for path in objects(ROOT / "examples" / "faulty"))
        text = PROJECT.format(root=ROOT, command=tool("COMMAND"), objects=built, cudart=tool("CUDART"))
        source = write("CMakeLists.txt", text).parent
        run(tool("CMAKE"), "-S", source, "-B", source / "build", "-G", "Ninja")

        def build(target):
            command = [tool("CMAKE"), "--build", source / "build", "--target", target]
            return subprocess.run(command, capture_output=True, text=True, check=False)

        for target, rule in (("strict", "private-copy"), ("strict", "private-copy"), ("tight", "bank-overflow")):
            done = build(target)
            self.assertNotEqual(done.returncode, 0)
            self.assertIn(f"error[{rule}]", done.stdout)
        self.assertEqual(build("ignoring").returncode, 0)
        cbank("check", source / "build" / "strict", "--write-baseline", source / "baseline.json")
        self.assertEqual(build("accepting").returncode, 0)


if __name__ == "__main__":
    main()
