"""Stops a call that does not return."""

from __future__ import annotations

import _thread
import contextlib
import faulthandler
import signal
import sys
import threading
from collections.abc import Iterator

_GRACE = 3


class TooSlow(BaseException):
    """Not an Exception, or the searched code might catch it."""


def _interrupt(*_: object) -> None:
    raise TooSlow


@contextlib.contextmanager
def limit(seconds: float) -> Iterator[None]:
    """Raise TooSlow in the block after `seconds`. Code that is stuck in C cannot hear that, so the process ends."""
    faulthandler.dump_traceback_later(seconds + _GRACE, exit=True, file=2)
    if sys.platform == "win32":
        signal.signal(signal.SIGINT, _interrupt)
        timer = threading.Timer(seconds, _thread.interrupt_main)
        timer.start()
    else:
        signal.signal(signal.SIGALRM, _interrupt)
        signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        if sys.platform == "win32":
            timer.cancel()
        else:
            signal.setitimer(signal.ITIMER_REAL, 0)
        faulthandler.cancel_dump_traceback_later()


def cap_memory(more_bytes: int = 2**31) -> None:
    """A loop that never ends often grows a list. Only Linux enforces the cap."""
    if sys.platform == "linux":
        import resource

        with contextlib.suppress(OSError, ValueError), open("/proc/self/statm") as sizes:
            used = int(sizes.read().split()[5]) * resource.getpagesize()
            resource.setrlimit(resource.RLIMIT_DATA, (used + more_bytes, resource.getrlimit(resource.RLIMIT_DATA)[1]))
