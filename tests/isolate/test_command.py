"""`cbank isolate` as a wrapper, and with bad input."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from running import CBANK, PROGRAMS, SUBJECT, isolated, output_of, run

RACY = (PROGRAMS, "racy", 1, 2000)


def test_the_program_keeps_its_input_output_and_status():
    done = isolated("sh", "-c", 'cat; echo "$@" >&2; exit 7', "sh", "[1,2]", "--", "-x", input="in")
    assert (done.returncode, done.stdout) == (7, "in")
    assert done.stderr == "[1,2] -- -x\ncbank isolate: the program uploaded to no variable\n"


def test_it_dies_of_the_programs_signal():
    assert isolated("sh", "-c", "kill -USR1 $$").returncode == -signal.SIGUSR1


def test_a_signal_reaches_the_program():
    script = "trap 'exit 9' TERM; echo ready; while :; do sleep 0.05; done"
    command = [CBANK, "isolate", "--", "sh", "-c", script]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as program:
        program.stdout.readline()
        program.terminate()
        assert program.wait(10) == 9


def test_the_programs_own_preloads_come_first(monkeypatch):
    monkeypatch.setenv("LD_PRELOAD", "libm.so.6")
    first, layer = output_of(isolated("printenv", "LD_PRELOAD")).strip().split(":")
    assert (first, Path(layer).name) == ("libm.so.6", "libcbank-isolate.so")


def test_children_are_isolated_and_summed_up_once():
    line = " ".join(map(str, RACY))
    done = isolated("sh", "-c", f"{line}; cd /; {line}")
    assert output_of(done) == "0 wrong\n" * 2
    assert done.stderr.count(": isolated ") == 1


def test_it_may_be_nested():
    assert output_of(isolated(CBANK, "isolate", "--", *RACY)) == "0 wrong\n"


def test_the_analysis_is_no_child_that_the_program_sees():
    script = f"""
import ctypes, os, signal
signal.signal(signal.SIGCHLD, lambda *_: print("a child"))
ctypes.CDLL({SUBJECT!r})._ZN7subject8set_biasEiP11CUstream_st(1, None)
try:
    os.wait()
except ChildProcessError:
    print("none")"""
    done = isolated(sys.executable, "-c", script)
    assert output_of(done) == "none\n"
    assert "left subject::bias shared" in done.stderr


def test_the_option_that_it_prints_is_one_that_it_takes():
    program = (PROGRAMS, "race-free", 1, 600)
    said = isolated(*program).stderr
    assert "--constant 'filters.cu:subject::bias'" in said
    assert "subject::level. If each should have its own, only a lock" in said
    again = isolated(*program, options=["--constant", "filters.cu:subject::bias"])
    assert again.returncode == 0
    assert "left subject::bias" not in again.stderr


@pytest.mark.parametrize("option", ["--constant", "--shared"])
def test_a_pattern_that_matches_nothing_turns_0_into_2(option):
    done = isolated(*RACY, options=[option, "gian"])
    assert (done.returncode, done.stdout) == (2, "0 wrong\n")
    assert "'gian' matched no variable" in done.stderr
    assert isolated("sh", "-c", "exit 5", options=[option, "gian"]).returncode == 5


@pytest.mark.parametrize(("words", "cause"), [
    (["--constant", "", "--", "touch", "ran"], "a pattern is empty"),
    (["--"], "PROGRAM"),
    (["--", "./missing"], "cannot run ./missing")])
def test_bad_usage_starts_nothing(tmp_path, words, cause):
    done = run(CBANK, "isolate", *words, cwd=tmp_path)
    assert done.returncode == 2
    assert cause in done.stderr
    assert not (tmp_path / "ran").exists()


def test_without_a_driver_it_starts_nothing(tmp_path, monkeypatch):
    (tmp_path / "libcuda.so.1").write_text("no library, " * 100)
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path), prepend=":")
    done = isolated("echo", "ran")
    assert (done.returncode, done.stdout) == (2, "")
    assert "no NVIDIA driver" in done.stderr


def test_a_binary_that_cannot_be_analysed_runs_as_without_cbank(tmp_path):
    copy = shutil.copy(SUBJECT, tmp_path)
    script = f"""
import ctypes, os, sys
library = ctypes.CDLL({copy!r})
os.remove({copy!r})
library._ZN7subject8set_gainEiP11CUstream_st(5, None)
print(library._ZN7subject8get_gainEP11CUstream_st(None), file=sys.stderr)"""
    done = isolated(sys.executable, "-c", script)
    assert done.returncode == 2
    said, value, _ = done.stderr.splitlines()
    assert said.endswith("it runs as without cbank, because cbank cannot analyse it: its file has "
                         "been deleted or replaced")
    assert value == "5"


def test_a_plan_is_cached_by_content_and_a_damaged_one_is_made_again(tmp_path):
    output_of(isolated(*RACY))
    (entry,) = (tmp_path / "cache/cbank/plans").iterdir()
    whole, made = entry.read_bytes(), entry.stat().st_ino
    with open(shutil.copy(SUBJECT, tmp_path / "renamed.so")) as copy:
        assert output_of(run(CBANK, "isolate", "--plan", stdin=copy)).encode() == whole[32:]
    assert [path.stat().st_ino for path in entry.parent.iterdir()] == [made]
    for damaged in (whole[:-9], b"", whole.replace(b'"calls":[[', b'"calls":[[1')):
        entry.write_bytes(damaged)
        done = isolated(*RACY)
        assert output_of(done) == "0 wrong\n"
        assert "is damaged; the binary is analysed again" in done.stderr
        assert entry.read_bytes() == whole


def test_a_cache_that_cannot_be_made_costs_only_time(monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", "/proc/self/cache")
    done = isolated(*RACY)
    assert output_of(done) == "0 wrong\n"
    assert "the analysis is not cached" in done.stderr


def test_nothing_is_loaded_from_a_folder_that_others_can_write(tmp_path):
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache").chmod(0o777)
    done = isolated(*RACY)
    assert output_of(done) == "0 wrong\n"
    assert f"another user can write to {tmp_path}/cache" in done.stderr
    assert not list((tmp_path / "cache/cbank/plans").iterdir())

    (tmp_path / f"cbank-{os.geteuid()}").chmod(0o777)
    done = isolated("echo", "ran")
    assert (done.returncode, done.stdout) == (2, "")
    assert "another user can write to" in done.stderr
