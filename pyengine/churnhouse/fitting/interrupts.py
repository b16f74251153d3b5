"""Makes Ctrl-C prompt."""

import contextlib
import ctypes
import signal
from collections.abc import Iterator

# signal.signal refuses any thread but the main one, and dbt runs models in others.
_set_handler = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p)(
    ("PyOS_setsig", ctypes.pythonapi)
)


@contextlib.contextmanager
def ending_on_interrupt() -> Iterator[None]:
    """Ctrl-C ends the process on the spot, which a run survives as it does `kill -9`.

    Python would wait for compiled code to return, and dbt for the model that is training.
    """
    if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
        yield
        return
    previous = _set_handler(signal.SIGINT, signal.SIG_DFL.value)
    try:
        yield
    finally:
        _set_handler(signal.SIGINT, previous)
