"""The solver's port.diff is clean and touches no kernel; with --gpu, it mends the result."""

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


class Port(unittest.TestCase):
    def solver(self, is_ported=True, weights=""):
        """`weights` is the macro that then declares the two private constants."""
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        folder = shutil.copytree(SOLVER, Path(scratch.name, "solver"))
        if is_ported:
            subprocess.run(["patch", "--silent", "-p1", "-i", "port.diff"], cwd=folder, check=True)
        for path in folder.glob("*.cu") if weights else ():
            path.write_text(path.read_text().replace("cudaMemcpyToSymbol", "cbank::copy_to_sync")
                            .replace("static __constant__ float weights[2]", weights + "(float[2], weights)"))
        subprocess.run([os.environ["NVCC"], "-O2", "--threads=0", *sorted(folder.glob("*.cu")), "-o", folder / "solver",
                        f"-I{SOURCE}/include", f"-L{BUILD}/lib", "-lcbank", "-Xlinker", f"-rpath={BUILD}/lib"], check=True)
        return folder / "solver"

    def test_it_is_clean_and_touches_no_kernel(self):
        ported = self.solver()
        self.assertEqual(subprocess.check_output([BUILD / "bin/cbank", "check", ported], text=True), "no findings\n")
        self.assertEqual(sum(map(len, kernels(SOLVER))), 7)
        self.assertEqual(kernels(SOLVER), kernels(ported.parent))

    def results(self):
        def run(program):
            done = subprocess.run([program], capture_output=True, text=True, check=False)
            return done.stdout.split(" after ")[0], done.stderr

        faulty, right = re.findall(r"mean dye [\d.]+", GUIDE)
        self.assertEqual(run(self.solver(is_ported=False)), (faulty, ""))
        self.assertEqual(run(self.solver()), (right, ""))
        self.assertEqual(run(self.solver(weights="CBANK_LOCAL")), (right, ""))
        result, error = run(self.solver(weights="CBANK_CONSTANT"))
        self.assertNotEqual(result, right)
        self.assertRegex(error, r"declared twice, in .*advect.cu:4 and in .*diffuse.cu:4.*CBANK_LOCAL")


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], "-v", "Port.results" if ON_GPU else "Port"])
