"""The memory that a process and its workers hold together, from Linux's /proc."""

import re
import threading
from contextlib import suppress
from itertools import count
from pathlib import Path

from tests.world.processes import children_of

_SAMPLE_SECONDS = 0.025
_SAMPLES_PER_SEARCH = 8
_MAPPING = re.compile(
    r"^\S+ \S+ \S+ \S+ (\d+) .*\n(?:.*\n){3}Rss: +(\d+)(?:.*\n)+?Anonymous: +(\d+)", re.M
)


class Peak:
    """Samples while it is open. A library that two of them have loaded counts once."""

    def __init__(self, pid: int) -> None:
        self.megabytes = 0.0
        self._pid = pid
        self._own_files: dict[tuple[int, int], int] = {}
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._watch)

    def __enter__(self) -> "Peak":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        self._thread.join()
        self._note(_kilobytes(self._pid, "VmHWM"))

    def _watch(self) -> None:
        workers: list[int] = []
        for number in count():
            if self._closed.wait(_SAMPLE_SECONDS):
                return
            with suppress(OSError, IndexError):  # a worker has just ended
                if number % _SAMPLES_PER_SEARCH == 0:
                    workers = children_of(self._pid)
                self._note(_kilobytes(self._pid, "VmRSS") + sum(map(self._added_by, workers)))

    def _added_by(self, worker: int) -> int:
        files = worker, _kilobytes(worker, "RssFile")
        if files not in self._own_files:  # the maps are slow to read
            ours, its = _files(self._pid), _files(worker)
            self._own_files[files] = sum(max(0, its[file] - ours.get(file, 0)) for file in its)
        return _kilobytes(worker, "RssAnon") + self._own_files[files]

    def _note(self, kilobytes: int) -> None:
        self.megabytes = max(self.megabytes, kilobytes * 1024 / 1e6)


def _kilobytes(pid: int, field: str) -> int:
    return int(re.findall(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0])


def _files(pid: int) -> dict[str, int]:
    """The resident kilobytes of each mapped file."""
    sizes: dict[str, int] = {}
    for inode, resident, anonymous in _MAPPING.findall(Path(f"/proc/{pid}/smaps").read_text()):
        sizes[inode] = sizes.get(inode, 0) + int(resident) - int(anonymous)
    return sizes
