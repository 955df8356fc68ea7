"""The package's folder is also the prefix of an ordinary install of cbank."""

import os

_PREFIX = os.path.dirname(os.path.abspath(__file__))

COMMAND = os.path.join(_PREFIX, "bin", "cbank")


def get_include() -> str:
    """The folder that holds `cbank/cbank.hpp`, for a compiler's or NVRTC's `-I`."""
    return os.path.join(_PREFIX, "include")


def get_library_dir() -> str:
    """The folder of `libcbank.so`, `libcbank.a` and `libcbank-banks.a`."""
    return os.path.join(_PREFIX, "lib")


def get_cmake_dir() -> str:
    """The value of `cbank_DIR` for CMake's `find_package(cbank)`."""
    return os.path.join(_PREFIX, "lib", "cmake", "cbank")
