"""The self-contained wheel works in a new virtual environment.

The arguments are the folder that scripts/wheel has filled, and the conda environment that it used.
"""

import email
import importlib
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
sys.path.append(str(SOURCE / "tests/docs"))
# What manylinux takes for granted, and what comes with the driver and the toolkit.
ELSEWHERE = {"c", "m", "dl", "pthread", "rt", "z", "gcc_s", "cuda", "cupti",
             "cbank-driver"}


class Wheel(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory(prefix="with space ")
        cls.addClassCleanup(scratch.cleanup)
        cls.folder = Path(scratch.name)
        cls.python, cls.cbank = cls.folder / "env/bin/python", cls.folder / "env/bin/cbank"
        subprocess.run([sys.executable, "-m", "venv", cls.folder / "env"], check=True)
        subprocess.run([cls.python, "-m", "pip", "install", "-q", WHEEL], check=True)
        (cls.packages,) = cls.folder.glob("env/lib/python*/site-packages")

    def output(self, *command, status=0):
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout

    def test_it_is_small_typed_and_for_every_python(self):
        self.assertLess(WHEEL.stat().st_size, 10_000_000)
        self.assertIn("-py3-none-manylinux_2_28_", WHEEL.name)
        self.assertTrue((self.packages / "cbank/py.typed").exists())
        self.assertEqual(self.output(self.python, "-c", "import cbank; print(cbank.__version__)").split(),
                         self.output(self.cbank, "--version").split()[-1:])

    def test_it_holds_every_library_that_it_needs(self):
        bundled = list((self.packages / "cbank.libs").iterdir())
        own = [self.packages / "cbank" / name
               for name in ("bin/cbank", "lib/libcbank.so", "lib/cbank/libcbank-watch.so",
                            "lib/cbank/libcbank-isolate.so")]
        dynamic = self.output("readelf", "-dW", *own, *bundled)
        needed = set(re.findall(r"Shared library: \[(lib.*)\]", dynamic)) - {library.name for library in bundled}
        self.assertLessEqual({name[3:].split(".")[0] for name in needed}, ELSEWHERE)
        self.assertIn("$ORIGIN/../../../nvidia/cu13/lib", dynamic)
        folders = ":".join(re.findall(r"Library r\w*path: \[(.*)\]", dynamic)).split(":")
        self.assertEqual([folder for folder in folders if not folder.startswith(("$ORIGIN", "/usr/local/cuda/"))], [])
        # The layer is loaded into every process of a program, so it brings no library along.
        self.assertEqual([library for library in bundled if library.name in self.output("readelf", "-dW", own[-1])], [])

    def test_it_runs_on_glibc_2_28(self):
        (system,) = ENVIRONMENT.glob("*/sysroot/lib64")
        (loader,) = system.glob("ld-linux-*")
        self.assertTrue((system / "libc-2.28.so").exists())
        old = [loader, "--library-path", f"{system}:{ENVIRONMENT}/lib"]  # The second has libgcc_s and libz.
        self.output("nvcc", *(SOURCE / "examples/faulty").glob("*.cu"), "-o", "faulty")
        self.assertIn("error[private-copy]",
                      self.output(*old, self.packages / "cbank/bin/cbank", "check", "faulty", status=1))
        # The rest need a driver to run.
        needs = self.output("readelf", "-VW", *self.packages.glob("cbank*/**/*.so*"))
        self.assertLessEqual(max(map(int, re.findall(r"Name: GLIBC_2\.(\d+)", needs))), 28)
        self.assertNotIn("GLIBCXX", needs)

    def test_it_has_the_licence_of_each_library(self):
        (information,) = self.packages.glob("cbank-*.dist-info")
        metadata = email.message_from_string((information / "METADATA").read_text())
        self.assertLessEqual({"Apache-2.0", "LGPL-3.0-only", "MIT"}, set(metadata["License-Expression"].split()))
        texts = "".join((information / "licenses" / name).read_text(errors="replace")
                        for name in metadata.get_all("License-File"))
        for words in ("Apache License", "GNU LESSER GENERAL PUBLIC LICENSE", "Capstone", "libarchive"):
            self.assertIn(words, texts)

    def test_the_source_archive_has_the_whole_project(self):
        with tarfile.open(WHEEL.with_name(f"cbank-{WHEEL.name.split('-')[1]}.tar.gz")) as archive:
            packed = {name.partition("/")[2] for name in archive.getnames()}
        sources = {str(path.relative_to(SOURCE)) for folder in ("cmake", "docs/rules", "include", "src")
                   for path in (SOURCE / folder).rglob("*") if path.is_file()}
        self.assertLessEqual({*sources, "CMakeLists.txt", "LICENSE", "PKG-INFO"}, packed)
        self.assertEqual([name for name in packed if name.startswith("build/")], [])

    def test_the_readme_can_be_followed(self):
        checkout = self.folder / "checkout"
        shutil.copytree(WHEEL.parent, checkout / "build/wheel/dist")
        # It has just been run.
        (checkout / "scripts").mkdir()
        (checkout / "scripts/wheel").symlink_to(shutil.which("true"))
        importlib.import_module("reader").follow(SOURCE / "README.md", checkout, os.environ, ("install", "run"))

    def test_the_command_and_the_package_find_the_faulty_example(self):
        self.output("nvcc", *(SOURCE / "examples/faulty").glob("*.cu"), "-o", "faulty")
        self.assertIn("error[private-copy]", self.output(self.cbank, "check", "faulty", status=1))
        program = "import cbank; print(cbank.check('faulty')[0].rule, cbank.Constant('x', 'f4').dtype)"
        self.assertEqual(self.output(self.python, "-c", program), "private-copy float32\n")

    def test_the_layer_loads_and_refuses_the_drivers_stub(self):
        stub = next(Path(shutil.which("nvcc")).resolve().parents[1].glob("**/stubs/libcuda.so"))
        (self.folder / "libcuda.so.1").symlink_to(stub)
        done = subprocess.run([self.cbank, "isolate", "--", "true"], capture_output=True, text=True,
                              env=os.environ | {"LD_LIBRARY_PATH": str(self.folder)}, check=False)
        self.assertEqual(done.returncode, 2)
        self.assertIn("only the toolkit's stub", done.stderr)

    def test_cmake_finds_the_libraries_and_the_command(self):
        package = self.output(self.python, "-m", "cbank", "--cmake-dir").strip()
        self.output("cmake", "-S", SOURCE / "tests/package/consumer", "-B", "out", "-G", "Ninja",
                    "-DWITH_CUDA=ON", f"-Dcbank_DIR={package}")
        self.assertIn("no findings", self.output("cmake", "--build", "out"))
        self.assertRegex(self.output("out/consumer"), r"^214 60 on the [CG]PU\n$")


if __name__ == "__main__":
    ENVIRONMENT = Path(sys.argv.pop()).resolve()
    (WHEEL,) = Path(sys.argv.pop()).resolve().glob("*.whl")
    unittest.main()
