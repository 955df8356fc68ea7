"""The layer on a real driver, beside other tools and libraries."""

import importlib.util
import os
import shutil
import sys
from pathlib import Path

import pytest
from running import CBANK, PROGRAMS, isolated, output_of, run

BUILD = Path(os.environ["BUILD"])
RACY = (PROGRAMS, "racy", 1, 2000)

LIBRARIES = {
    "torch": """
import torch
torch.manual_seed(0)
model = torch.nn.Sequential(torch.nn.Conv2d(3, 8, 3), torch.nn.Flatten(), torch.nn.Linear(288, 4)).cuda()
x = torch.randn(4, 3, 8, 8, device="cuda")
with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
    model(x).square().sum().backward()
    torch.cuda.synchronize()
graph = torch.cuda.CUDAGraph()
with torch.cuda.graph(graph):
    y = x.sin().sum()
graph.replay()
print(len(profile.events()) > 0, f"{model[2].weight.grad.sum():.2f} {y:.2f} {torch.fft.fft(x).abs().sum():.0f}")""",
    "cupy": """
import cupy as cp
x = cp.random.RandomState(0).rand(64, 64)
print(f"{cp.linalg.norm(cp.fft.fft2(x @ x)):.3f} {cp.sort(x).sum():.3f}")""",
    "jax": """
import os
os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
import jax
x = jax.random.normal(jax.random.key(0), (64, 64))
print(x.devices(), f"{jax.jit(lambda x: (x @ x).sum())(x):.1f}")""",
}


def require(package):
    if importlib.util.find_spec(package) is None:
        pytest.skip(f"no {package}")


def test_each_way_to_upload_and_to_launch():
    assert output_of(run(os.environ["WAYS"])).endswith("\n20 wrong\n")
    assert output_of(isolated(os.environ["WAYS"], options=["--constant=gain"])) == "0 wrong\n"


def test_cbank_run_sees_that_a_race_is_gone_and_finds_one_that_is_not(tmp_path):
    # The subject leaves some of its constants at zero.
    cured = run(CBANK, "run", "--ignore=never-written", "--ignore=partial-write",
                "--record", tmp_path / "trace", "--", CBANK, "isolate", "--", *RACY)
    assert (cured.returncode, cured.stdout) == (0, "0 wrong\n"), cured.stderr
    assert (tmp_path / "trace").read_text().count('"event":"isolated"') >= 5
    left = run(CBANK, "run", "--", CBANK, "isolate", "--shared=subject::gain", "--", *RACY)
    assert "error[race]" in left.stderr


def test_under_compute_sanitizer():
    sanitizer = shutil.which("compute-sanitizer") or pytest.skip("no compute-sanitizer")
    assert "\n0 wrong\n" in output_of(isolated(sanitizer, "--error-exitcode=1", *RACY))


@pytest.mark.parametrize("program", ["owners/routes/routes_bfd", "ported/ported_static-in-header"])
def test_programs_that_use_cbanks_library_stay_right(program):
    path = BUILD / "tests/runtime" / program
    assert output_of(isolated(path)) == output_of(run(path))


def test_two_objects_share_one_module_of_cupys():
    require("cupy")
    script = Path(__file__).with_name("cupy_objects.py")
    assert output_of(run(sys.executable, script)) == "4 6 4\n5 5\n6 6\n"


@pytest.mark.parametrize("name", LIBRARIES)
def test_a_library_stays_right(name):
    require(name)
    program = (sys.executable, "-c", LIBRARIES[name])
    assert output_of(isolated(*program)) == output_of(run(*program))
