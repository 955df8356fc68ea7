"""From what a caller passes as a module to its handle."""

from ctypes import c_void_p
from numbers import Integral
from typing import Any, Literal, NamedTuple

from . import _native
from ._errors import Refusal

Kind = Literal["module", "library"]

_KINDS = {"module": _native.MODULE, "library": _native.LIBRARY}
_HANDLE_TYPES = {
    "CUmodule": _native.MODULE,
    "CUlibrary": _native.LIBRARY,
    "cudaLibrary_t": _native.LIBRARY,
}


class Loaded(NamedTuple):
    kind: int
    handle: int
    owner: object
    """What keeps it loaded, or None for a raw handle."""


def all_loaded(module: Any, kind: Kind | None) -> list[Loaded]:
    """A kernel of Numba's has a module for each signature."""
    if "CUDADispatcher" not in {base.__name__ for base in type(module).__mro__}:
        return [loaded(module, kind)]
    if module._can_compile:
        raise Refusal(
            "Numba would compile another module for each new type of argument, which no set "
            "would reach; give cuda.jit the kernel's signatures"
        )
    owners = [kernel.library.get_cufunc().module for kernel in module.overloads.values()]
    return [
        Loaded(_native.MODULE, owner.handle.value or 0, owner)
        if isinstance(owner.handle, c_void_p)
        else loaded(owner.handle, kind)._replace(owner=owner)
        for owner in owners
    ]


def loaded(module: Any, kind: Kind | None) -> Loaded:
    """This compiles and loads a module that has put that off."""
    names = {base.__name__ for base in type(module).__mro__}
    if "RawKernel" in names:
        return loaded(module.kernel.module, kind)
    if "RawModule" in names:
        return loaded(module.module, kind)
    if type(module).__module__.startswith("cupy.") and "Module" in names:
        return Loaded(_native.MODULE, module.ptr, module)
    if "ObjectCode" in names:
        return loaded(module.handle, kind)._replace(owner=module)
    if type(module).__name__ in _HANDLE_TYPES:
        return Loaded(_HANDLE_TYPES[type(module).__name__], int(module), None)
    if not isinstance(module, Integral) or isinstance(module, bool):
        raise Refusal(
            f"a {type(module).__name__} is not a module; pass CuPy's RawModule or RawKernel, "
            "Numba's kernel, cuda.core's ObjectCode, a CUmodule or a CUlibrary"
        )
    if kind not in _KINDS:
        # The driver crashes on the wrong kind.
        raise Refusal(
            'an integer does not say what it is a handle of; pass kind="module" or kind="library"'
        )
    if not 0 < int(module) < 1 << 64:
        raise Refusal(f"{module} is not the handle of a {kind}")
    return Loaded(_KINDS[kind], int(module), None)
