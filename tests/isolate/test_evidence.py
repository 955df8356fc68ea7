"""What the analysis makes of each variable of shapes.cu, however that is built."""

import json
import os
import re
from pathlib import Path

import pytest
from running import CBANK, output_of, run

SOURCE = Path(__file__).with_name("shapes.cu")
NAME = re.compile(r"(?:own|shared|cached)_[a-z]+")
RIGHT = {name: name.partition("_")[0] for name in NAME.findall(SOURCE.read_text())}


def plan_of(binary):
    with open(binary) as given:
        return json.loads(output_of(run(CBANK, "isolate", "--plan", stdin=given)))


def verdicts(binary):
    return {NAME.search(variable["symbol"])[0]:
            "cached" if variable["has_cached_upload"] else "shared" if variable["why_shared"] else "own"
            for module in plan_of(binary)["modules"] for variable in module["variables"]}


def build(folder, *flags):
    output_of(run(os.environ["NVCC"], "-std=c++17", "-arch=sm_90", *flags, SOURCE, "-o", folder / "built"))
    output_of(run("strip", folder / "built", "-o", folder / "stripped"))
    return folder / "built", folder / "stripped"


@pytest.mark.parametrize("flags", [
    ("-O0",), ("-O2",), ("-O3", "-cudart=shared", "-Xcompiler=-fno-plt"),
    ("-O2", "-Xcompiler=-static-libstdc++", "-Xlinker=--exclude-libs,ALL")])
def test_a_library(tmp_path, flags):
    for binary in build(tmp_path, "-shared", "-Xcompiler=-fPIC", *flags):
        assert verdicts(binary) == RIGHT, binary.name


def test_an_executable(tmp_path):
    for binary in build(tmp_path, "-DPROGRAM", "-O2"):
        found = verdicts(binary)
        assert (found["own_deep"], found["cached_change"]) == ("own", "cached")


def test_what_is_no_binary_has_a_cause(tmp_path):
    (tmp_path / "text").write_text("not a binary")
    assert plan_of(tmp_path / "text")["failure"]
