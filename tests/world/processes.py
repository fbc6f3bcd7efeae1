"""What Linux's /proc says about processes."""

from contextlib import suppress
from pathlib import Path


def _state_and_parent(pid):
    with suppress(OSError):
        state, parent, *_ = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        return state, int(parent)
    return "X", 0


def is_alive(pid):
    return _state_and_parent(pid)[0] not in "XZ"


def children_of(parent):
    pids = (int(folder.name) for folder in Path("/proc").iterdir() if folder.name.isdecimal())
    return [pid for pid in pids if _state_and_parent(pid)[1] == parent and is_alive(pid)]
