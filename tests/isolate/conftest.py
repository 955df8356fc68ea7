"""The tests use the simulated driver in the folder that SIMULATOR names, or else the GPU."""

import os
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    if simulator := os.environ.get("SIMULATOR"):
        library = Path(os.environ["CBANK"]).parents[1] / "lib"
        monkeypatch.setenv("LD_LIBRARY_PATH", f"{simulator}:{library}", prepend=":")
