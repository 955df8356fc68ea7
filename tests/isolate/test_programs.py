"""Generated programs. Plain CUDA is the oracle of the race-free ones, and each call's result when it
is made alone that of the racy ones."""

import os
import sys

import pytest
from running import ON_GPU, PROGRAMS, isolated, output_of, run

LONG = "CBANK_LONG_TESTS" in os.environ
SEEDS = os.environ.get("CBANK_MODEL_SEEDS", "6" if ON_GPU and not LONG else "60")


def test_race_free_programs_read_what_they_read_without_cbank():
    program = (PROGRAMS, "race-free", SEEDS, 600)
    done = isolated(*program)
    assert output_of(done).splitlines() == output_of(run(*program)).splitlines()
    assert "isolated subject::addend, subject::amount, subject::counter and 2 more" in done.stderr
    assert "left subject::level shared: static state can skip its upload" in done.stderr


@pytest.mark.parametrize("pattern", ["*bias", "*gain"], ids=["a setter's", "a call's"])
def test_naming_a_variable_changes_them_as_a_cure_says(pattern):
    program = (PROGRAMS, "race-free", 1, 600)
    assert output_of(isolated(*program, options=[f"--constant={pattern}"])) != output_of(run(*program))


@pytest.mark.parametrize("seed", [1, 100])
def test_racy_programs_give_their_serial_results(seed):
    program = (PROGRAMS, "racy", seed, 20_000)
    assert output_of(run(*program)) != "0 wrong\n"
    done = isolated(*program)
    assert output_of(done) == "0 wrong\n", done.stderr
    assert "overwrote" not in done.stderr
    assert "addend took turns, because their module has the __device__ variable subject::total" in done.stderr


def test_a_shared_pattern_leaves_the_race():
    done = isolated(PROGRAMS, "racy", 1, 20_000, options=["--shared", "filters.cu:subject::gain"])
    assert output_of(done) != "0 wrong\n"
    assert "left subject::gain shared: a pattern says so" in done.stderr


def test_memory_stays_flat_while_threads_and_streams_come_and_go():
    def peak(calls):
        measure = ("import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
                   "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)")
        done = isolated(sys.executable, "-c", measure, PROGRAMS, "racy", 1, calls)
        wrong, kibibytes = output_of(done).splitlines()
        assert wrong == "0 wrong"
        return int(kibibytes)

    assert peak(10**8 if ON_GPU and "CBANK_SOAK" in os.environ else 400_000) < peak(40_000) + 16_384
