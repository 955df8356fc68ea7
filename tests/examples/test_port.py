"""The guide for a kernel that reads zeros is true: its finding, its diff and, with --gpu, its results."""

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
ON_GPU = "--gpu" in sys.argv
GUIDE = (SOURCE / "docs/guides/zeros.md").read_text()


def kernels(folder):
    return [re.findall(r"^__(?:global|device)__(?:.+\n)+", path.read_text(), re.MULTILINE)
            for path in sorted(folder.glob("*.cu*"))]


def replace(folder, old, new):
    for path in folder.glob("*.cu"):
        path.write_text(re.sub(old, new, path.read_text()))


class Port(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        folders = [shutil.copytree(SOLVER, Path(scratch.name, name))
                   for name in ("before", "after", "halfway", "local", "merged")]
        cls.before, cls.after, cls.halfway, cls.local, cls.merged = folders
        for folder in (cls.after, cls.local, cls.merged):
            subprocess.run(["patch", "--silent", "-p1", "-i", "port.diff"], cwd=folder, check=True)
        # The guide's steps before any setter is deleted, and its two ways with a private constant.
        shutil.copy(cls.after / "constants.cuh", cls.halfway)
        for folder in (cls.halfway, cls.local, cls.merged):
            replace(folder, "cudaMemcpyToSymbol", "cbank::copy_to_sync")
        for folder, macro in ((cls.local, "CBANK_LOCAL"), (cls.merged, "CBANK_CONSTANT")):
            replace(folder, r"static __constant__ float weights\[2\]", macro + "(float[2], weights)")

        sources = sorted(path.name for path in SOLVER.glob("*.cu"))
        command = [os.environ["NVCC"], "-O2", "-lineinfo", *sources, "-o", "solver"]
        cbank = [f"-I{SOURCE}/include", f"-L{BUILD}/lib", "-lcbank", "-Xlinker", f"-rpath={BUILD}/lib"]
        builds = [subprocess.Popen(command + ([] if folder == cls.before else cbank), cwd=folder)
                  for folder in (folders if ON_GPU else folders[:2])]
        assert {build.wait() for build in builds} == {0}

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
        def run(folder):
            done = subprocess.run([folder / "solver"], capture_output=True, text=True, check=False)
            return done.stdout.split(" after ")[0], done.stderr

        faulty, right = re.findall(r"prints (?:a plausible )?`(mean dye [\d.]+)`", GUIDE)
        self.assertEqual(run(self.before), (faulty, ""))
        for folder in (self.after, self.halfway, self.local):
            self.assertEqual(run(folder), (right, ""), folder.name)
        result, warning = run(self.merged)
        self.assertNotEqual(result, right)
        self.assertIn(warning.splitlines()[0].partition("(")[2], " ".join(GUIDE.split()))
        self.assertIn("CBANK_LOCAL", warning)


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], "-v", "Port.results" if ON_GPU else "Port"])
