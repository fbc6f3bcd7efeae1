"""Counts failed passes in the name of an empty file, for which a full disk mostly has room."""

from contextlib import suppress
from pathlib import Path

from service.stages.alert.state import Incident


def read_tally(beside: Path) -> Incident | None:
    with suppress(OSError, ValueError):
        for file in _files(beside):
            passes, since, seen_at, told_at = map(int, file.name.split("+")[1:])
            return Incident(since, seen_at, passes, told_at=told_at or None)
    return None


def write_tally(beside: Path, incident: Incident | None) -> None:
    """Raises `OSError`."""
    earlier = _files(beside)
    if incident:
        numbers = (incident.passes, incident.since, incident.seen_at, incident.told_at or 0)
        file = beside.with_name("+".join((beside.stem, *(f"{n:.0f}" for n in numbers))))
        if earlier:
            earlier.pop().rename(file)
        else:
            file.touch()
    for other in earlier:
        other.unlink()


def _files(beside: Path) -> list[Path]:
    return list(beside.parent.glob(f"{beside.stem}+*"))
