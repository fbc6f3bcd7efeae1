"""What glibc's allocator is asked. With another C library, nothing happens."""

import ctypes
import platform
from functools import cache

_M_ARENA_MAX = -8


def share_one_heap() -> None:
    """Threads take turns in Python, so a heap for each only keeps freed memory from the rest."""
    if glibc := _glibc():
        glibc.mallopt(_M_ARENA_MAX, 1)


def release_free_memory() -> None:
    """glibc keeps what a large pass has freed, unless it is asked."""
    if glibc := _glibc():
        glibc.malloc_trim(0)


@cache
def _glibc() -> ctypes.CDLL | None:
    return ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
