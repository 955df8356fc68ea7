"""The tests use the simulated driver that CBANK_TEST_SIMULATOR names, or else the GPU."""

import ctypes
import os

import driver
import pytest

if simulator := os.environ.get("CBANK_TEST_SIMULATOR"):
    ctypes.CDLL(simulator)  # It has the driver's name, so everyone finds it loaded.


@pytest.fixture(autouse=True)
def on_the_first_device():
    driver.call("cuInit", 0)
    driver.select(0)
