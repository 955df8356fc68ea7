"""`lease`, as a context manager."""

from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import c_void_p

from . import _native, _streams
from ._constants import Constant
from ._errors import Refusal


@contextmanager
def lease(stream: object, *constants: Constant) -> Iterator[None]:
    """Gives this thread and stream the sole right to write the constants on the current device.

    It blocks until earlier holders have let go. The stream then waits for their work; no thread
    waits for the GPU. In the block, a call without a stream uses this one.
    """
    try:
        if not constants or not all(isinstance(one, Constant) for one in constants):
            raise Refusal("it takes a stream, and then one or more constants")
        on = _streams.handle_of(stream)
    except Refusal as refusal:
        raise refusal.about(
            "lease", ", ".join(one.name for one in constants if isinstance(one, Constant))
        ) from None
    held = c_void_p()
    handles = (c_void_p * len(constants))(*(one._handle for one in constants))
    try:
        # Inside the `try`, since Ctrl-C during the wait is raised as soon as the call returns.
        _native.check(_native.begin_lease(handles, len(constants), on, held))
        _streams.this_thread.leased = on
        yield
    finally:
        if held:
            _streams.this_thread.leased = None
            _native.check(_native.end_lease(held))
