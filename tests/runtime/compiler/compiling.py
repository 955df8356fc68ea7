"""Compiles snippets with the compilers that CMake names in the environment."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

INCLUDE = Path(__file__).resolve().parents[3] / "include"
CXX = os.environ.get("CXX", "c++")
NVCC = os.environ.get("NVCC", "")
TOOLKIT = [f"-isystem{path}" for path in os.environ.get("CUDA_INCLUDE", "").split(":") if path]
UMBRELLA = "#include <cbank/cbank.hpp>\n"

needs_nvcc = unittest.skipUnless(NVCC, "no nvcc")


def run(command: list[str], source: str) -> tuple[bool, str, bytes]:
    """Whether it compiled, the compiler's messages, and the output file."""
    with tempfile.TemporaryDirectory() as folder:
        path, output = Path(folder, "snippet.cu"), Path(folder, "output")
        path.write_text(source)
        done = subprocess.run(
            [*command, "-std=c++14", f"-I{INCLUDE}", str(path), "-o", str(output)],
            capture_output=True, text=True, check=False)
        return done.returncode == 0, done.stderr, output.read_bytes() if output.exists() else b""


def host_compile(source: str, *flags: str) -> tuple[bool, str, bytes]:
    return run([CXX, "-fsyntax-only", "-fno-diagnostics-show-caret", *flags, "-x", "c++"], source)


def nvcc(source: str, *flags: str) -> tuple[bool, str, bytes]:
    return run([NVCC, "-arch=sm_90", *flags], source)
