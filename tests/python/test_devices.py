"""Two devices, which only the simulator surely has."""

import cbank
import driver
import numpy as np
import pytest
from driver import ObjectCode


def test_each_device_has_its_own_value_and_arrays():
    constant, module = cbank.Constant("x", "i4"), ObjectCode(x=4)
    constant.attach(module)
    array = driver.DeviceArray(np.array(1, "i4"))
    constant.set(array)
    driver.select(1)
    constant.set(2)
    with pytest.raises(cbank.ArgumentError, match="the array is on device 0, but device 1 is current"):
        constant.set(array)
    assert module.read("x", "i4")[0] == 2
    driver.select(0)
    assert constant.get() == 1
