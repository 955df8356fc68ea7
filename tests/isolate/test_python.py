"""`cbank.isolate` and `cbank.Bank`. Each test is a process, since the layer must come first."""

import sys

import pytest
from running import PROGRAMS, SUBJECT, isolated, output_of, run

PRELUDE = f"""
import ctypes, subprocess, threading
import cbank

def call(symbol, *arguments):
    return ctypes.CDLL({SUBJECT!r})["_ZN7subject" + symbol](*arguments)

def put(gain):
    call("8set_gainEiP11CUstream_st", gain, None)

def get():
    return call("8get_gainEP11CUstream_st", None)

def elsewhere(work, *arguments):
    thread = threading.Thread(target=work, args=arguments)
    thread.start()
    thread.join()
"""


def python(script):
    return run(sys.executable, "-c", PRELUDE + script)


def test_it_covers_the_process_and_its_children():
    assert output_of(python(f"""
cbank.isolate(constants=["subject::gain"])
cbank.isolate()
put(1)
elsewhere(put, 2)
print(get(), flush=True)
subprocess.run([{PROGRAMS!r}, "racy", "1", "2000"], check=True)""")) == "1\n0 wrong\n"


def test_without_a_pattern_a_setter_stays_shared():
    assert output_of(python("""
cbank.isolate()
put(1)
elsewhere(put, 2)
print(get())""")) == "2\n"


def test_each_bank_keeps_what_was_uploaded_in_it():
    assert output_of(python("""
cbank.isolate()
coarse, fine, unused = cbank.Bank(), cbank.Bank(), cbank.Bank()
with coarse:
    put(1)
with fine:
    put(2)
    with coarse:
        print(get())
    with unused:
        print(get())

def read():
    with coarse:
        print(get())

elsewhere(read)
with unused:
    print(get())
for value in range(200):
    with cbank.Bank():
        put(value)
with fine:
    print(get())""")).split() == ["1", "2", "1", "2", "2"]


def test_a_bank_leaves_an_upload_that_static_state_can_skip():
    assert output_of(python("""
cbank.isolate()
put(0)
found, out = ctypes.c_void_p(), ctypes.POINTER(ctypes.c_int)()
look_up = ctypes.CDLL("libcuda.so.1").cuGetProcAddress_v2
look_up(b"cuMemHostAlloc", ctypes.byref(found), 12000, ctypes.c_uint64(0), None)
allocate = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_size_t, ctypes.c_uint)(found.value)
allocate(ctypes.byref(out), 16, 0)
job = (ctypes.c_void_p * 3)(None, ctypes.cast(out, ctypes.c_void_p), None)
first, second = cbank.Bank(), cbank.Bank()
for bank, level in (first, 1), (second, 2), (first, 2):
    with bank:
        call("13step_at_levelEiRKNS_3jobE", level, job)
        get()
        print(out[2])""")).split() == ["1", "2", "2"]


@pytest.mark.parametrize(("script", "words"), [
    ("put(1); cbank.isolate()", "DeviceError: cbank.isolate: CUDA is loaded already. Call this before"),
    ("cbank.Bank()", "DeviceError: cbank.Bank: call cbank.isolate() first"),
    ("cbank.isolate(); cbank.isolate(shared='x')", "ArgumentError: cbank.isolate: isolation has begun"),
    ("cbank.isolate(constants=[3])", "ArgumentError: cbank.isolate: constants= takes strings"),
    ("import os; os.environ['TMPDIR'] = '/proc'; cbank.isolate()", "cbank.isolate: cannot make /proc/cbank-"),
    ("cbank.isolate(constants='gian'); put(1)", "'gian' matched no variable")])
def test_a_mistake_names_its_cure(script, words):
    assert words in python(script).stderr


def test_under_the_command_a_bank_needs_no_call():
    assert output_of(isolated(sys.executable, "-c", PRELUDE + """
with (own := cbank.Bank()):
    put(1)
put(2)
with own:
    print(get())""")) == "1\n"
