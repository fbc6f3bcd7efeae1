"""Standard streams for `run` and `serve`, whose work must go on when nobody can read them."""

import io
import os
import select
import sys
from contextlib import suppress
from typing import Any, TextIO

_PATIENCE_SECONDS = 2
_PIECE_BYTES = 512  # a pipe that is ready takes so much without blocking


class _Whole(io.RawIOBase):
    """Writes all or raises. It keeps nothing back, which a later write or the exit would meet."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor

    @property
    def name(self) -> int:
        return self._descriptor

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._descriptor

    def isatty(self) -> bool:
        return os.isatty(self._descriptor)

    def write(self, data: Any) -> int:
        rest = memoryview(data)
        while rest:
            rest = rest[self._write_some(rest) :]
        return len(data)

    def _write_some(self, data: memoryview) -> int:
        return os.write(self._descriptor, data)


class _Lossy(_Whole):
    """Drops what cannot be written, or what a reader that has stalled will not take."""

    _is_stalled = False

    def _write_some(self, data: memoryview) -> int:
        with suppress(OSError):  # Windows cannot tell
            seconds = 0 if self._is_stalled else _PATIENCE_SECONDS
            self._is_stalled = not select.select([], [self._descriptor], [], seconds)[1]
        with suppress(OSError):
            if not self._is_stalled:
                return os.write(self._descriptor, data[:_PIECE_BYTES])
        return len(data)


def harden_streams() -> None:
    """From now on standard error never fails or blocks, and standard output fails cleanly."""
    if sys.stdout is sys.__stdout__:
        sys.stdout = _text(_Whole(1), sys.stdout)
    if sys.stderr is sys.__stderr__:
        sys.stderr = _text(_Lossy(2), sys.stderr)


def strict_stderr() -> TextIO:
    is_lossy = isinstance(getattr(sys.stderr, "buffer", None), _Lossy)
    return _text(_Whole(2), sys.stderr) if is_lossy else sys.stderr


def _text(raw: _Whole, usual: TextIO | None) -> TextIO:
    if usual is None:  # it was closed; the next file or socket must not take its number
        os.dup2(os.open(os.devnull, os.O_RDONLY), raw.fileno())
    encoding = usual.encoding if usual else "utf-8"
    return io.TextIOWrapper(raw, encoding, "backslashreplace", write_through=True)
