"""Each way to get cbank builds and runs a program of several files, outside the checkout."""

import os
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = os.environ["CBANK_BUILD"]
NVCC = os.environ.get("NVCC", "")
HAS_COMMAND = Path(BUILD, "bin", "cbank").exists()


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), text=True, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, check=False, **options)
    if done.returncode != 0:
        raise AssertionError(f"{command} failed:\n{done.stdout}")
    return done.stdout


class Routes(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.consumer = shutil.copytree(Path(__file__).with_name("consumer"), self.folder / "app")
        self.program = self.folder / "out" / "consumer"

    def runs(self):
        self.assertRegex(run(self.program), r"^214 60 on the [CG]PU\n$")

    def runs_with_a_bank(self):
        self.assertRegex(run(self.program.with_name("banked")), r"^(2 1|.*no GPU.*)\n$")

    def builds_with_cmake(self, *options):
        run("cmake", "-S", self.consumer, "-B", self.program.parent, "-G", "Ninja",
            f"-DWITH_CUDA={bool(NVCC)}", f"-DCMAKE_CUDA_COMPILER={NVCC}", *options)
        log = run("cmake", "--build", self.program.parent)
        self.runs()
        if NVCC:
            self.runs_with_a_bank()
        return log

    def builds_from_source(self, *options):
        unneeded = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON"
                    for name in ("CLI11", "GTest", "PkgConfig", "fmt", "nlohmann_json")]
        self.builds_with_cmake(*options, f"-DCBANK_WITH_CUDA={bool(NVCC)}", *unneeded)

    def works_at(self, prefix):
        log = self.builds_with_cmake(f"-DCMAKE_PREFIX_PATH={prefix}")
        if not HAS_COMMAND:
            return
        self.assertIn("no findings", log)
        self.assertRegex(run(prefix / "bin/cbank", "--version"), r"\d+\.\d+\.\d+")
        self.assertTrue((prefix / "share/man/man1/cbank.1").exists())
        if NVCC:
            watched = subprocess.run(
                [prefix / "bin/cbank", "run", "--", "sh", "-c", 'ls "$CUDA_INJECTION64_PATH"'],
                capture_output=True, text=True, check=False)
            self.assertTrue(watched.stdout.startswith(str(prefix)), watched)

    def moved_install(self, *options):
        run("cmake", "--install", BUILD, "--prefix", self.folder / "first", *options)
        return (self.folder / "first").rename(self.folder / "moved")

    def packages(self, generator, pattern):
        run("cpack", "-G", generator, "-B", self.folder / "packages", cwd=BUILD)
        return sorted((self.folder / "packages").glob(pattern))

    def test_find_package(self):
        self.works_at(self.moved_install())

    def needs_no_runtime(self, prefix):
        for library in prefix.rglob("libcbank.so*"):
            library.unlink()
        self.runs()
        if NVCC:
            self.runs_with_a_bank()

    def pkg_config(self, prefix, package, *options):
        [description] = prefix.rglob(f"{package}.pc")
        return shlex.split(run("pkg-config", "--cflags", "--libs", *options, description))

    def test_static(self):
        prefix = self.moved_install("--component", "library")
        self.builds_with_cmake(f"-DCMAKE_PREFIX_PATH={prefix}", "-DRUNTIME=cbank::static",
                               "-DCMAKE_EXE_LINKER_FLAGS=-Wl,--no-as-needed")
        self.needs_no_runtime(prefix)
        sources = ["main.cpp", "first.cu", "second.cu"] if NVCC else ["main.cpp"]
        run(NVCC or "c++", *sources, *self.pkg_config(prefix, "cbank-static"), "-o", self.program,
            cwd=self.consumer)
        if NVCC:
            run(NVCC, "banked.cpp", "racy.cu", *self.pkg_config(prefix, "cbank-static-banks"),
                "-o", self.program.with_name("banked"), cwd=self.consumer)
        self.needs_no_runtime(prefix)

    def test_from_c(self):
        prefix = self.moved_install("--component", "library")
        source = SOURCE / "tests/runtime/c/interface_test.c"
        (self.folder / "CMakeLists.txt").write_text(f"""
            cmake_minimum_required(VERSION 3.25)
            project(plain LANGUAGES C)
            find_package(cbank REQUIRED)
            foreach(runtime IN ITEMS cbank static)
              add_executable(with_${{runtime}} "{source}")
              target_link_libraries(with_${{runtime}} PRIVATE cbank::${{runtime}})
            endforeach()""")
        out = self.program.parent
        run("cmake", "-S", self.folder, "-B", out, "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}")
        run("cmake", "--build", out)
        run("cc", "-std=c99", source, *self.pkg_config(prefix, "cbank-static"), "-o", out / "by_hand")
        for name in ("with_cbank", "with_static", "by_hand"):
            self.assertEqual(run(out / name), "")

    @unittest.skipUnless(HAS_COMMAND, "the command was not built")
    def test_command_alone(self):
        prefix = self.moved_install("--component", "command")
        (self.folder / "CMakeLists.txt").write_text("""
            cmake_minimum_required(VERSION 3.25)
            project(checked LANGUAGES CXX)
            find_package(cbank 0.1 REQUIRED COMPONENTS ${PART})
            add_executable(app app.cpp)
            cbank_check(app)
            cbank_trim(app)""")
        (self.folder / "app.cpp").write_text("int main() {}")
        configure = ["cmake", "-S", self.folder, "-B", self.program.parent, "-G", "Ninja",
                     f"-DCMAKE_PREFIX_PATH={prefix}"]
        run(*configure, "-DPART=command")
        self.assertIn("skipped: it declares no", run("cmake", "--build", self.program.parent))
        with self.assertRaisesRegex(AssertionError, "NOT\\s+FOUND"):
            run(*configure, "-DPART=library")

    def test_pkg_config(self):
        prefix = self.moved_install("--component", "library")
        [description] = prefix.rglob("cbank.pc")
        run("c++", "-fsyntax-only", "main.cpp", *self.pkg_config(prefix, "cbank"), cwd=self.consumer)
        # The file may name another toolkit than nvcc's own.
        (self.folder / "other").mkdir()
        for header in ("cuda_runtime.h", "cuda_runtime_api.h"):
            (self.folder / "other" / header).write_text("#error another toolkit\n")
        flags = self.pkg_config(prefix, "cbank", f"--define-variable=cudaincludedir={shlex.quote(str(self.folder))}/other")
        sources = ["main.cpp", "first.cu", "second.cu"] if NVCC else ["main.cpp"]
        self.program.parent.mkdir()
        run(NVCC or "c++", *sources, *flags, "-o", self.program,
            "-Xlinker", f"-rpath={description.parents[1]}", cwd=self.consumer)
        self.runs()

    @unittest.skipUnless(NVCC, "no nvcc")
    def test_pkg_config_with_banks(self):
        [description] = self.moved_install("--component", "library").rglob("cbank-banks.pc")
        environment = {**os.environ, "PKG_CONFIG_PATH": str(description.parent)}

        def flags(package):
            found = run("pkg-config", "--cflags", "--libs", package, env=environment)
            return [*shlex.split(found), "-o", self.program.with_name("banked"),
                    "-Xlinker", f"-rpath={description.parents[1]}"]

        self.program.parent.mkdir()
        run(NVCC, "-c", "-Xcompiler=-fPIC", f"-I{SOURCE}/include", "banked.cpp", "racy.cu",
            cwd=self.consumer)
        objects = [self.consumer / "banked.o", self.consumer / "racy.o"]
        cudart = [f"-L{Path(NVCC).resolve().parents[1]}/lib64", "-lcudart_static"]
        hosts = [["c++", f"-fuse-ld={name}", *objects, *cudart]
                 for name in ("bfd", "gold", "lld", "mold") if shutil.which(f"ld.{name}")]
        for command in [[NVCC, *objects], *hosts]:
            with self.subTest(command[:2]):
                run(*command, *flags("cbank-banks"))
                self.runs_with_a_bank()
                for missing in ([], ["-lcbank-banks"], ["-shared"]):
                    with self.assertRaisesRegex(AssertionError, "needs_linking_with_cbank_banks"):
                        run(*command, *flags("cbank"), *missing)

    def test_add_subdirectory(self):
        self.builds_from_source(f"-DCBANK_FOLDER={SOURCE}", "-DCBANK_WARNINGS_AS_ERRORS=ON")

    def test_fetch_content(self):
        repository = self.folder / "repository"
        shutil.copytree(SOURCE, repository, ignore=shutil.ignore_patterns(".*", "build", "tests"))
        for command in ("init -b main", "add .", "-c user.name=test -c user.email= commit -m all"):
            run("git", *command.split(), cwd=repository)
        self.builds_from_source(f"-DCBANK_URL={repository.as_uri()}")

    def test_tarball(self):
        [tarball] = self.packages("TGZ", "*.tar.gz")
        run("tar", "xf", tarball, cwd=self.folder)
        self.works_at(self.folder / tarball.name.removesuffix(".tar.gz"))

    def test_deb(self):
        packages = self.packages("DEB", "*.deb")
        for package in packages:
            run("dpkg-deb", "--extract", package, self.folder / "root")
        self.works_at(self.folder / "root/usr")
        [library] = [one for one in packages if one.name.startswith("libcbank")]
        needs = {one.split()[0] for one in run("dpkg-deb", "-f", library, "Depends").split(",")}
        self.assertLessEqual(needs, {"libc6", "libgcc-s1", "libstdc++6"})
