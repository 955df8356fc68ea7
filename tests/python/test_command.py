"""`check`, `ls`, `python -m cbank` and the import, none of which needs a GPU."""

import dataclasses
import json
import os
import pickle
import subprocess
import sys
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import cbank
import pytest

FAULTY = Path(__file__).resolve().parents[2] / "examples/faulty"


def python(*arguments, **options):
    return subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True,
                          check=False, **options)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run([os.environ["CBANK_TEST_NVCC"], "-g", "-lineinfo", "amp.cu", "main.cu", "-o", folder / "app"],
                   cwd=FAULTY, check=True)
    with zipfile.ZipFile(folder / "-my app.whl", "w") as package:
        package.write(folder / "app", "app/<b>\x1b.so")
    return folder / "-my app.whl"


def test_check_gives_what_the_command_prints(wheel, monkeypatch):
    monkeypatch.chdir(wheel.parent)
    (finding,) = report = cbank.check(wheel.name)
    assert (finding.rule, finding.severity, finding.symbol, finding.line) == ("private-copy", "error", "amp_gain", 3)
    assert finding.related[0].file.endswith("main.cu") and finding in {report[0]}
    assert str(finding).startswith("error[private-copy]: amp_gain")
    printed = python("-m", "cbank", "check", "--format", "json", "--", wheel.name)
    assert printed.returncode == 1
    assert json.loads(json.dumps(dataclasses.asdict(finding))) == json.loads(printed.stdout)["findings"][0]


def test_check_takes_the_commands_options(wheel, tmp_path):
    assert not cbank.check(wheel, ignore="private-copy")
    assert {finding.rule for finding in cbank.check(wheel, budget=1, ignore=["private-copy", "unused"])} == {"bank-overflow"}
    python("-m", "cbank", "check", "--write-baseline", tmp_path / "accepted", wheel)
    assert not cbank.check(wheel, baseline=tmp_path / "accepted")


def test_ls_gives_what_the_command_prints_and_a_map(wheel):
    listing = cbank.ls(wheel)
    printed = json.loads(python("-m", "cbank", "ls", "--format", "json", wheel).stdout)
    assert json.loads(json.dumps(dataclasses.asdict(listing)["modules"])) == printed["modules"]
    (amp,) = [module for module in listing.modules if module.source.endswith("amp.cu")]
    assert amp.images[0].constants[0].readers[0].startswith("amplify_kernel")
    assert "amp_gain" in "".join(ElementTree.fromstring(listing._repr_svg_()).itertext())


@pytest.mark.parametrize("call", [cbank.check, cbank.ls])
def test_one_bad_file_fails_the_whole_call(call, wheel):
    for paths, cause in [((wheel, "missing.so"), "missing.so: No such file"), ((), "FILE is required"),
                         ((__file__,), "not an executable"), ((None,), "not NoneType")]:
        with pytest.raises(cbank.InputError, match=cause):
            call(*paths)


def test_the_folders():
    assert Path(cbank.get_include(), "cbank/cbank.hpp").exists()
    assert Path(cbank.get_library_dir(), "libcbank.a").exists()
    assert python("-m", "cbank", "--cmake-dir").stdout == cbank.get_cmake_dir() + "\n"


def test_a_watched_program_does_not_inherit_pythons_ignored_signals():
    ignored = python("-m", "cbank", "run", "--", "grep", "SigIgn", "/proc/self/status").stdout
    assert int(ignored.split()[1], 16) & (1 << 12 | 1 << 24) == 0


def test_importing_loads_neither_numpy_nor_the_driver():
    done = python("-c", "import cbank, sys; print('numpy' in sys.modules, 'libcuda' in open('/proc/self/maps').read())")
    assert done.stdout == "False False\n"
    assert all(hasattr(cbank, name) for name in cbank.__all__)


def test_without_a_gpu_only_the_first_write_fails():
    program = "import cbank; x = cbank.Constant('x', 'i4'); print(x.name); x.set(1)"
    done = python("-c", program, env=os.environ | {"CUDA_VISIBLE_DEVICES": ""})
    assert done.stdout == "x\n"
    assert "DeviceError: cbank.set(x): no GPU" in done.stderr


def test_an_error_crosses_processes():
    with pytest.raises(cbank.Error) as caught:
        cbank.find("nothing")
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (type(copy), copy.code, str(copy)) == (cbank.NotFoundError, "unknown_name", str(caught.value))
