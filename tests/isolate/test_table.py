"""The layer's table has every form of each call that can name a kernel or touch a variable."""

import os
import re
import subprocess
from pathlib import Path

import pytest

TABLE = (Path(__file__).parents[2] / "src/runtime/fronts/driver/calls.def").read_text()
ROWS = re.findall(r"^CBANK_(\w+)\((\w+), (\w*), (\d+), \((.*?)\),", TABLE, re.MULTILINE)
PER_THREAD = {"BLOCKING": "_ptds", "STREAMED": "_ptsz"}

CONCERNS = re.compile(
    r"\b(CUfunction|CUkernel\b|CUdeviceptr|CUDA_MEMCPY|CUDA_MEMSET|CUDA_KERNEL_NODE|CUDA_LAUNCH_PARAMS"
    r"|CUgraphNodeParams|CUstreamBatchMemOpParams|CUDA_BATCH_MEM_OP)"
    r"|^cu(Graph(Instantiate|Launch|Clone|ExecUpdate|\w*ChildGraphNode(?!Get))|StreamBegin|\w+Cpy"
    r"|LaunchHostFunc|StreamAddCallback|WaitExternal)")
OUTSIDE = (
    # The program has only the original's handles, and each load gives the same answers.
    r"cu(Func|Kernel)(Get|IsLoaded|Load)", "cuOccupancy", "cuFuncSetSharedMemConfig",
    r"cu(Library|Module)(GetKernel|GetFunction|Enumerate)", r"cuGraph\w*NodeGetParams",
    # They prepare cuLaunch, which stays with the original.
    "cuParamSet", "cuFuncSet(BlockShape|SharedSize)",
    # They are about memory that the program has allocated or mapped, or only describe an address.
    "cuMem(?!cpy|set)", "cuPointer", "cuIpc", "cuMulticast", "cuExternalMemory", "cuGraphics",
    "cuLogicalEndpoint", "cuFabric", "cuTexRefGet", r"cuGraph\w*MemFreeNode", "cuLibraryGetManaged",
    # An address that goes there keeps its module on the original, which has every upload at once.
    "cuStreamAttachMem", r"cuGraph\w*BatchMemOpNode", "cuTexRefSetAddress",
)


@pytest.fixture(scope="module")
def forms():
    """By name, version and per-thread suffix, the parameters in the newest headers at hand."""
    newest, *others = os.environ["CUDA_INCLUDE"].split(":")
    text = Path(newest or others[0], "cudaTypedefs.h").read_text()
    found = re.findall(r"typedef CUresult \(CUDAAPI \*PFN_(\w+?)_v(\d+)(_pt\w\w)?\) ?\((.*)\);", text)
    # Those with 32-bit addresses do not work in a 64-bit process.
    return {(name, int(version), suffix): parameters for name, version, suffix, parameters in found
            if not re.search(r"(CUdeviceptr|CUDA_MEMCPY[23]D)_v1\b", parameters)}


def listed():
    for kind, name, _, version, parameters in ROWS:
        yield (name, int(version), ""), parameters
        if kind in PER_THREAD:
            yield (name, max(int(version), 7000), PER_THREAD[kind]), parameters


def test_the_headers_have_no_other(forms):
    wanted = {key for key, parameters in forms.items() if CONCERNS.search(f"{key[0]} {parameters}")
              and not any(re.match(pattern, key[0]) for pattern in OUTSIDE)}
    assert {("cuLaunchKernel", 7000, "_ptsz"), ("cuMemcpyHtoD", 3020, "")} <= wanted
    assert wanted - {key for key, _ in listed()} == set()


def test_each_row_has_the_parameters_of_its_form(forms):
    newest = max(version for _, version, _ in forms)
    rows = {key: parameters.count(",") for key, parameters in listed() if key[1] <= newest}
    assert rows == {key: forms[key].count(",") for key in rows}


def test_the_layer_exports_each_form_and_little_else():
    done = subprocess.run(["nm", "-D", "--defined-only", "--format=just-symbols", os.environ["LAYER"]],
                          capture_output=True, text=True, check=True)
    symbols = {name + suffix + form for kind, name, suffix, *_ in ROWS
               for form in ("", PER_THREAD.get(kind, ""))}
    exported = {name for name in done.stdout.split() if not name.startswith("cbank_layer_")}
    assert exported == symbols | {"cuGetProcAddress", "cuGetProcAddress_v2"}
