"""The Python examples, alone and under `cbank run`."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]
WATCHED = ("-m", "cbank", "run", "--", sys.executable)


def python(*arguments, status=0, **options):
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, check=False, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done


@pytest.mark.parametrize("prefix", [(), WATCHED])
def test_cupy(prefix):
    pytest.importorskip("cupy")
    done = python(*prefix, ROOT / "examples/cupy/shared_constant.py")
    assert done.stdout == "sizes [1.0, 8.0, 27.0] ages [3.0, 3.0, 3.0]\n"


def test_pytorch(tmp_path):
    pytest.importorskip("torch")
    environment = os.environ | {"TORCH_EXTENSIONS_DIR": str(tmp_path)}
    done = python(ROOT / "examples/pytorch/banks.py", env=environment)
    unguarded, banked = map(int, re.findall(r"(\d+) of 400 images wrong", done.stdout))
    assert unguarded > 0 == banked
    dynamic = subprocess.check_output(["readelf", "-dW", tmp_path / "filters/filters.so"], text=True)
    assert "libcbank" not in dynamic
    report = python(*WATCHED, ROOT / "examples/pytorch/banks.py", status=1, env=environment).stderr
    assert re.findall(r"^(?:error|warning)\[(.*?)\]", report, re.MULTILINE) == ["race"]
