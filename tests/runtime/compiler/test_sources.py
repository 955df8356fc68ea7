"""Real builds give one header many paths, and two headers one name. The library tells which is which."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from compiling import CXX, INCLUDE, NVCC, needs_nvcc

LIBRARY = Path(os.environ["SHARED_LIBRARY"])
HEADER = "#pragma once\n#include <cbank/cbank.hpp>\nCBANK_CONSTANT(int, weight);\n"
FILES = {
    "blur/constants.cuh": HEADER,
    "sharpen/constants.cuh": HEADER,
    "blur/blur.cpp": '#include "constants.cuh"\nint blur() { return cbank::value(weight); }',
    "sharpen/main.cpp": """#include HEADER
        #include <cstdio>
        int blur();
        int main() try { cbank::set(weight, 7, cbank::host); std::printf("%d", blur()); }
        catch (const cbank::error& error) { std::puts(error.what()); }""",
    "CMakeLists.txt": f"""cmake_minimum_required(VERSION 3.25)
        project(user LANGUAGES CXX)
        include_directories("{INCLUDE}")
        add_compile_definitions(CBANK_HOST_ONLY)
        link_libraries("{LIBRARY}")
        add_subdirectory(blur)
        add_subdirectory(sharpen)""",
    "blur/CMakeLists.txt": """add_library(blur SHARED blur.cpp)
        install(FILES constants.cuh DESTINATION include/blur)""",
    "sharpen/CMakeLists.txt": """
        foreach(name IN ITEMS own relative absolute)
          add_executable(${name} main.cpp)
          target_link_libraries(${name} blur)
        endforeach()
        target_compile_definitions(own PRIVATE HEADER="constants.cuh")
        target_compile_definitions(relative PRIVATE HEADER="../blur/constants.cuh")
        target_compile_definitions(absolute PRIVATE HEADER=<blur/constants.cuh>)
        target_include_directories(absolute PRIVATE "${PROJECT_SOURCE_DIR}")""",
}
CLASH = r"declared twice, in \S*blur/constants.cuh:3.* and in \S*constants.cuh:3"


class Sources(unittest.TestCase):
    def setUp(self):
        self.root = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.root)
        for name, text in FILES.items():
            (self.root / name).parent.mkdir(exist_ok=True)
            (self.root / name).write_text(text)

    def run_in(self, folder, *command, **environment):
        done = subprocess.run(list(map(str, command)), cwd=self.root / folder, text=True, check=False,
                              capture_output=True, env=os.environ | environment)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def with_cmake(self, *options, **environment):
        cmake, build = os.environ["CMAKE"], self.root / "build"
        self.run_in(".", cmake, "-B", build, "-GNinja", "-DCMAKE_CXX_COMPILER_LAUNCHER=", *options)
        self.run_in(".", cmake, "--build", build, **environment)
        self.assertRegex(self.run_in(".", build / "sharpen/own"), CLASH)
        for name in ("relative", "absolute"):
            self.assertEqual(self.run_in(".", build / "sharpen" / name), "7")
        self.run_in(".", cmake, "--install", build, "--prefix", self.root / "prefix")
        self.run_in("sharpen", CXX, "-DCBANK_HOST_ONLY", f"-I{INCLUDE}", f"-I{self.root}/prefix/include",
                    "-DHEADER=<blur/constants.cuh>", "main.cpp", build / "blur/libblur.so", LIBRARY,
                    f"-Wl,-rpath,{LIBRARY.parent}:{build}/blur")
        self.assertEqual(self.run_in("sharpen", "./a.out"), "7")

    def test_with_cmake(self):
        self.with_cmake()

    def test_with_remapped_paths(self):
        self.with_cmake(f"-DCMAKE_CXX_FLAGS=-ffile-prefix-map={self.root}=.")

    @unittest.skipUnless(shutil.which("ccache"), "no ccache")
    def test_with_ccache_which_makes_paths_relative(self):
        self.with_cmake("-DCMAKE_CXX_COMPILER_LAUNCHER=ccache", CCACHE_BASEDIR=str(self.root),
                        CCACHE_DIR=str(self.root / "cache"))

    @needs_nvcc
    def test_with_nvcc_in_several_folders(self):
        compile_only = (NVCC, "-c", "-x", "cu", f"-I{INCLUDE}")
        self.run_in(".", *compile_only, "blur/blur.cpp")
        for header, wanted in (("constants.cuh", CLASH), ("../blur/constants.cuh", "^7$")):
            self.run_in("sharpen", *compile_only, f'-DHEADER="{header}"', "main.cpp")
            self.run_in(".", NVCC, "blur.o", "sharpen/main.o", f"-L{LIBRARY.parent}", "-lcbank",
                        "-Xlinker", f"-rpath={LIBRARY.parent}")
            self.assertRegex(self.run_in(".", "./a.out"), wanted)
