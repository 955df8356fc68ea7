"""Safe and fast CUDA constant memory: constants that several modules share, and a checker.

Each name is imported at its first use, so the `cbank` command starts without NumPy.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from . import _native  # noqa: F401 - extensions that link libcbank.so find it loaded.
from ._errors import ArgumentError, DeviceError, Error, InputError, NotFoundError
from ._paths import get_cmake_dir, get_include, get_library_dir

if TYPE_CHECKING:
    from ._constants import Constant, Table, find
    from ._findings import Cure, Finding, Place, Report, check
    from ._isolation import Bank, isolate
    from ._leases import lease
    from ._listing import Image, Listing, Module, Variable, Writer, ls
    from ._values import Part

    __version__: str
else:
    _HOMES = {
        "_constants": ("Constant", "Table", "find"),
        "_findings": ("Cure", "Finding", "Place", "Report", "check"),
        "_isolation": ("Bank", "isolate"),
        "_leases": ("lease",),
        "_listing": ("Image", "Listing", "Module", "Variable", "Writer", "ls"),
        "_values": ("Part",),
    }

    def __getattr__(name: str) -> object:
        if name == "__version__":
            return import_module("importlib.metadata").version(__name__)
        for home, names in _HOMES.items():
            if name in names:
                value = globals()[name] = getattr(import_module(f".{home}", __name__), name)
                return value
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]


__all__ = [
    "ArgumentError",
    "Bank",
    "Constant",
    "Cure",
    "DeviceError",
    "Error",
    "Finding",
    "Image",
    "InputError",
    "Listing",
    "Module",
    "NotFoundError",
    "Part",
    "Place",
    "Report",
    "Table",
    "Variable",
    "Writer",
    "check",
    "find",
    "get_cmake_dir",
    "get_include",
    "get_library_dir",
    "isolate",
    "lease",
    "ls",
]
