"""Every entry point of the installed runtime that names a kernel or a variable, copies to an address
or launches a graph is wrapped."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[3]
TABLE = (SOURCE / "src/runtime/fronts/wrap/archive/calls.def").read_text()
PER_THREAD = {"BLOCKING": "_ptds", "STREAMED": "_ptsz"}
ROUTES = {name + suffix
          for kind, name in re.findall(r"^CBANK_(?:DRIVER_)?(\w+)\((\w+)", TABLE, re.MULTILINE)
          for suffix in ("", PER_THREAD.get(kind, ""))}
INCLUDES = os.environ["CUDA_INCLUDE"].split(":")

# A `const void*` by any other name may be a kernel or a symbol.
DATA = {"code", "devPtr", "dptrs", "dsts", "ppExportTable", "ptr", "src", "srcs"}
KERNEL_TYPES = re.compile(
    r"\b(cudaKernel_t|cudaFunction_t|cudaKernelNodeParams\w*|cudaGraphNodeParams|cudaLaunchParams)\b")
COPIES = re.compile(r"cudaMem(cpy|set)|cudaGraph\w*(Mem(cpy|set)|ChildGraph)Node(?!Get)"
                    r"|cudaGraph(Instantiate|Launch|Clone|ExecUpdate)")
OUTSIDE = {
    # These give the kernels of a library that the program has loaded itself.
    "cudaLibraryEnumerateKernels", "cudaLibraryGetKernel",
    # Every load has the same answer.
    "cudaGetSymbolSize",
    # Neither side can be a variable.
    *(f"cudaMemcpy{rows}ArrayToArray{form}" for rows in ("", "2D") for form in ("", "_ptds")),
}


def output(*command, **options):
    return subprocess.check_output(list(map(str, command)), text=True, **options)


def names_one(parameters):
    pointers = set(re.findall(r"const void *\* *(?:const *\*)? *\*? *(\w*)", parameters))
    return bool(pointers - DATA or KERNEL_TYPES.search(parameters))


def entry_points(*defines):
    text = output(os.environ["CXX"], "-E", "-P", "-xc++", "-", *defines,
                  *(f"-I{folder}" for folder in INCLUDES), input="#include <cuda_runtime_api.h>")
    found = re.findall(r"extern[^;{}]*?cudaError_t\s+(\w+)\s*\(([^;]*)\);", " ".join(text.split()))
    return {name for name, parameters in found if names_one(parameters) or COPIES.match(name)}


def symbols(path, *options):
    return set(output("nm", "--format=just-symbols", *options, path).split())


class Routes(unittest.TestCase):
    def test_the_headers_have_no_other(self):
        declared = entry_points() | entry_points("-DCUDA_API_PER_THREAD_DEFAULT_STREAM")
        self.assertLessEqual({"cudaLaunchKernel_ptsz", "cudaMemcpyToSymbol_ptds", "cudaGraphAddNode"},
                             declared)
        self.assertEqual(declared - ROUTES - OUTSIDE, set())

    def test_the_compiler_calls_no_other(self):
        # These take no kernel, and no variable that a second load would have.
        harmless = {"__cudaInitModule", "__cudaPopCallConfiguration", "__cudaPushCallConfiguration",
                    "__cudaRegisterFatBinaryEnd"}
        with tempfile.TemporaryDirectory() as folder:
            source = Path(folder, "all.cu")
            source.write_text("__constant__ int a; __managed__ int b;\n"
                              "__global__ void k() { b = a; }\nvoid f() { k<<<1, 1>>>(); }\n")
            called = set()
            for stream in ("legacy", "per-thread"):
                output(os.environ["NVCC"], "-c", source, "--default-stream", stream, cwd=folder)
                called |= symbols(Path(folder, "all.o"), "--undefined-only")
        called = {name for name in called if re.match("_*cuda", name)}
        self.assertIn("__cudaRegisterVar", called)
        self.assertEqual(called - ROUTES - harmless, set())

    def test_each_has_a_wrapper(self):
        defined = symbols(os.environ["ARCHIVE"], "--defined-only")
        wrapped = {name.removeprefix("__wrap_") for name in defined if name.startswith("__wrap_")}
        self.assertEqual(wrapped - {"cbank_bank_needs_linking_with_cbank_banks"}, ROUTES)
