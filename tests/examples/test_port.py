"""The porting guide is true: its finding, its diff and, with --gpu, its results."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
SOLVER = SOURCE / "examples" / "solver"
BUILD = Path(os.environ["CBANK_BUILD"])
GUIDE = (SOURCE / "docs" / "porting.md").read_text()


def kernels(folder):
    return [re.findall(r"^__(?:global|device)__(?:.+\n)+", path.read_text(), re.MULTILINE)
            for path in sorted(folder.glob("*.cu*"))]


class Port(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.before, cls.after = (shutil.copytree(SOLVER, Path(scratch.name, name))
                                 for name in ("before", "after"))
        subprocess.run(["patch", "--silent", "-p1", "-i", "port.diff"], cwd=cls.after, check=True)
        sources = sorted(path.name for path in SOLVER.glob("*.cu"))
        command = [os.environ["NVCC"], "-O2", "-lineinfo", *sources, "-o", "solver"]
        cbank = [f"-I{SOURCE}/include", f"-L{BUILD}/lib", "-lcbank", "-Xlinker", f"-rpath={BUILD}/lib"]
        builds = [subprocess.Popen(command, cwd=cls.before),
                  subprocess.Popen(command + cbank, cwd=cls.after)]
        assert [build.wait() for build in builds] == [0, 0]

    def check(self, folder):
        return subprocess.run([BUILD / "bin/cbank", "check", "solver"], cwd=folder,
                              capture_output=True, text=True, check=False)

    def test_check_finds_the_forgotten_file(self):
        found = self.check(self.before)
        self.assertEqual(found.returncode, 1)
        self.assertIn("decay_kernel", found.stdout)
        self.assertIn(found.stdout, GUIDE)

    def test_the_port_is_clean(self):
        found = self.check(self.after)
        self.assertEqual(found.returncode, 0)
        self.assertIn(found.stdout, GUIDE)

    def test_the_port_touches_no_kernel(self):
        self.assertEqual(sum(map(len, kernels(self.before))), 7)
        self.assertEqual(kernels(self.before), kernels(self.after))

    def results(self):
        for folder in (self.before, self.after):
            done = subprocess.run([folder / "solver"], capture_output=True, text=True, check=False)
            if done.returncode == 77:
                self.skipTest("no GPU")
            self.assertIn(done.stdout.split(" after ")[0], GUIDE)


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], "-v", "Port.results" if "--gpu" in sys.argv else "Port"])
