"""Keeps the answers in flight from filling the memory, without making any wait for another."""

import tempfile
import weakref
from typing import IO

from scrapers.errors import ScrapeError

_ALWAYS_IN_MEMORY = 128 * 1024
_free_pages = [None] * 128
"""Each lets one body hold that much more: 16 MB in all. A list, as a finalizer may take no lock."""


class Spool:
    """A body: in memory while there is room for it, or else in a temporary file with no name."""

    def __init__(self) -> None:
        self.size = 0
        self._chunks: list[bytes] = []
        self._file: IO[bytes] | None = None
        self._pages: list[None] = []
        weakref.finalize(self, _give_back, self._pages)

    def write(self, chunk: bytes) -> None:
        self.size += len(chunk)
        self._chunks.append(chunk)
        if self._file or not self._finds_room():
            self._spill()

    def read(self) -> bytes:
        if not self._file:
            return b"".join(self._chunks)
        self._file.seek(0)
        return self._file.read()

    def __reduce__(self) -> tuple[object, ...]:
        """A worker gets plain bytes, which are read only as they are sent."""
        return bytes, (self.read(),)

    def _finds_room(self) -> bool:
        try:
            while self.size > _ALWAYS_IN_MEMORY * (1 + len(self._pages)):
                self._pages.append(_free_pages.pop())
        except IndexError:
            return False
        return True

    def _spill(self) -> None:
        try:
            if not self._file:
                self._file = tempfile.TemporaryFile()  # noqa: SIM115
                weakref.finalize(self, self._file.close)
            self._file.writelines(self._chunks)
            self._file.flush()
        except OSError as error:
            template = "its answer could not be put in a temporary file ({cause})"
            fix = "free some space, or set TMPDIR"
            raise ScrapeError(template, fix=fix, cause=error.strerror or "") from error
        self._chunks.clear()
        _give_back(self._pages)


def _give_back(pages: list[None]) -> None:
    _free_pages.extend(pages)
    pages.clear()
