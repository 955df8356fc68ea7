"""From what a caller passes as a stream to its handle."""

import sys
import threading
from collections.abc import Callable
from numbers import Integral
from operator import attrgetter
from typing import Any

from . import _driver
from ._errors import Refusal

LEGACY = 1

readers: dict[type, Callable[[Any], int]] = {}
"""A quick way to the handle, for each of CuPy's and PyTorch's stream types that has been seen."""


class _Thread(threading.local):
    leased: int | None = None
    has_omitted_stream = False
    """Whether a call in the lease has named no stream. Its launch may then be on a current stream."""


this_thread = _Thread()


def handle_of(stream: Any) -> int:
    kind = type(stream)
    if kind in readers:
        return readers[kind](stream) or LEGACY
    library = kind.__module__.partition(".")[0]
    member = {"cupy": "ptr", "torch": "cuda_stream"}.get(library)
    if member is not None and hasattr(stream, "wait_event") and hasattr(stream, member):
        readers[kind] = attrgetter(member)
        return handle_of(stream)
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


def by_default() -> int:
    """The stream of a call that names none. Kernels may be on any of the thread's current streams,
    so this first waits for the others, unless one is being captured."""
    streams = _candidates()
    this_thread.has_omitted_stream = True
    if len(streams) > 1:
        captured = [stream for stream in streams if _driver.is_capturing(stream)]
        if len(captured) > 1:
            raise Refusal("two of the thread's current streams are being captured; pass stream=")
        if captured:
            return captured[0]
        _driver.wait_where_possible(streams[1:])
    return streams[0]


def wait_for_unleased_streams() -> None:
    """Waits for the current streams that the thread's lease does not cover."""
    _driver.wait_where_possible(_candidates()[1:])


def _candidates() -> list[int]:
    """The lease's comes first, and the legacy stream last."""
    current = sorted(filter(None, (current_in("cupy"), current_in("torch"))), key=LEGACY.__eq__)
    return list(dict.fromkeys(filter(None, (this_thread.leased, *current)))) or [LEGACY]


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
    torch = sys.modules.get("torch")
    if torch is not None and isinstance(stream, torch.Stream):
        if stream.device.type != "cuda":
            raise Refusal(f"the stream is PyTorch's for {stream.device}, not for a CUDA device")
        ids = {name: getattr(stream, name) for name in ("stream_id", "device_index", "device_type")}
        return int(torch.cuda.Stream(**ids).cuda_stream)
    raise Refusal(
        f"a {kind.__name__} is not a stream; pass CuPy's, PyTorch's, an integer, or an "
        "object with __cuda_stream__"
    )
