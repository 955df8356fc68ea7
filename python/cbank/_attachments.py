"""The modules that are attached to one constant, and how long a table's storage lasts."""

import ctypes
import gc
import threading
import weakref
from contextlib import suppress
from ctypes import c_void_p

from . import _native
from ._errors import ArgumentError, Refusal
from ._modules import Loaded

_Variable = tuple[int, bytes]
"""A module's handle, and a name in it."""


class Declaration:
    """A constant of the library's, which ends with this object."""

    def __init__(self, options: _native.Options) -> None:
        self.handle = c_void_p()
        _native.check(_native.declare(options, self.handle))
        self.end = weakref.finalize(self, _native.forget, self.handle)
        self.end.atexit = False  # type: ignore[misc]


# A module's kernels read a table's storage until its variable is given another table, even after a
# detach. So each such variable keeps the table's declaration.
_tables: dict[_Variable, tuple[Declaration, object]] = {}


def _keep_table(table: Declaration, variable: _Variable, owner: object) -> None:
    watch = None
    with suppress(TypeError):  # Some modules cannot be watched, and a raw handle has no owner.
        watch = weakref.ref(owner, lambda _: _tables.pop(variable, None))
    _tables[variable] = table, watch


class Attachments:
    def __init__(self, handle: c_void_p, table: Declaration | None = None) -> None:
        self._handle = handle
        self._table = table
        self._links: dict[_Variable, tuple[c_void_p, object]] = {}
        self._lock = threading.Lock()

    def add(self, module: Loaded, symbol: bytes) -> None:
        variable = module.handle, symbol
        with self._lock:
            if variable in self._links:
                if self._links[variable][1] is not None:
                    return
                # The raw handle may be that of a new module by now.
                _native.check(_native.detach(self._links.pop(variable)[0]))
            self._links[variable] = self._attach(module, symbol), module.owner
            if self._table is not None:
                _keep_table(self._table, variable, module.owner)

    def _attach(self, module: Loaded, symbol: bytes) -> c_void_p:
        size = ctypes.sizeof(_native.AttachOptions)
        options, link = _native.AttachOptions(size, module.kind, module.handle, symbol), c_void_p()
        for is_first_try in (True, False):
            try:
                _native.check(_native.attach(self._handle, options, link))
                return link
            except ArgumentError as error:
                if error.code != "overlap":
                    raise
            if is_first_try:
                gc.collect()  # The other constant may be garbage.
        raise Refusal(
            "another Constant has this module's variable, and each would overwrite the other. CuPy "
            "gives equal sources one module, so make them differ, as by a comment. Or share one "
            "Constant, and set it before each launch or give each object a cbank.Bank",
            "overlap",
        )

    def remove(self, module: Loaded) -> None:
        with self._lock:
            variables = [variable for variable in self._links if variable[0] == module.handle]
            if not variables:
                raise Refusal("this module is not attached")
            for variable in variables:
                link, _owner = self._links.pop(variable)
                _native.check(_native.detach(link))

    def end(self, declaration: Declaration) -> None:
        """A constant ends before its attachments, because ending those then makes no CUDA call."""
        if self._table is None:
            declaration.end()
        for link, _owner in self._links.values():
            _native.detach(link)
        self._links.clear()
