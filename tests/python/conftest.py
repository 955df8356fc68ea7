import ctypes
import sys

import driver
import pytest

if driver.SIMULATOR:
    ctypes.CDLL(driver.SIMULATOR)  # It has the driver's name, so everyone finds it loaded.
elif not driver.has_gpu():
    print("skipped: no GPU")
    sys.exit(77)


@pytest.fixture(autouse=True)
def on_the_first_device():
    driver.select(0)
