import ctypes
import platform
from collections.abc import Callable
from functools import cache


def release_free_memory() -> None:
    """glibc keeps what a large pass has freed, unless it is asked."""
    if trim := _trim():
        trim(0)


@cache
def _trim() -> Callable[[int], int] | None:
    return ctypes.CDLL(None).malloc_trim if platform.libc_ver()[0] == "glibc" else None
