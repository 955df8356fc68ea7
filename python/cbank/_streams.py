"""From what a caller passes as a stream to its handle."""

import sys
import threading
from numbers import Integral
from typing import Any

from ._errors import Refusal

LEGACY = 1


class _Thread(threading.local):
    leased: int | None = None


this_thread = _Thread()


def handle_of(stream: Any) -> int:
    if stream is None:
        return this_thread.leased or _current()
    protocol = getattr(stream, "__cuda_stream__", None)
    if protocol is not None:
        # Its first form was a property.
        version, handle = protocol() if callable(protocol) else protocol
        if version != 0:
            raise Refusal(f"the stream has version {version} of __cuda_stream__, and cbank knows 0")
    else:
        handle = _without_protocol(stream)
    if not 0 <= handle < 1 << 64:
        raise Refusal(f"{handle} is not the handle of a stream")
    return int(handle) or LEGACY


def current_in(library: str) -> int | None:
    """The current stream of "cupy" or "torch", if the program uses the GPU through it."""
    cuda = getattr(sys.modules.get(library), "cuda", None)
    if library == "cupy" and cuda is not None:
        try:
            return int(cuda.get_current_stream().ptr) or LEGACY
        except RuntimeError:  # There is no GPU, which the library says better.
            return None
    if library == "torch" and cuda is not None and cuda.is_initialized():
        return int(cuda.current_stream().cuda_stream) or LEGACY
    return None


def _current() -> int:
    cupy, torch = current_in("cupy") or LEGACY, current_in("torch") or LEGACY
    if cupy != torch and LEGACY not in (cupy, torch):
        raise Refusal("CuPy and PyTorch have different current streams; pass stream=")
    return torch if cupy == LEGACY else cupy


def _without_protocol(stream: Any) -> int:
    kind = type(stream)
    if (
        isinstance(stream, Integral)
        and kind is not bool
        or kind.__name__ in ("CUstream", "cudaStream_t")
    ):
        return int(stream)
    if hasattr(stream, "cuda_stream"):
        return int(stream.cuda_stream)
    if hasattr(stream, "ptr") and hasattr(stream, "wait_event"):  # A pointer has `ptr` too.
        return int(stream.ptr)
    raise Refusal(
        f"a {kind.__name__} is not a stream; pass CuPy's, PyTorch's, an integer, or an "
        "object with __cuda_stream__"
    )
