"""The format: JSON lines of `{at, source, items}`, in time order, perhaps gzipped."""

import gzip
import zlib
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta, tzinfo
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from scrapers.item import Item
from service.config.settings import TimelineSettings

_LONGEST_LINE = 10 * 1024 * 1024
_NAME = "%Y%m%dT%H%M%S.%fZ.jsonl.gz"
_RECORDED = "????????T??????.??????Z.jsonl.gz"


class TimelineError(Exception):
    """The message names the file, the line and the fault."""


class Row(BaseModel, coerce_numbers_to_str=True):
    title: str
    rank: int | None = Field(None, ge=1)
    url: str | None = None
    description: str | None = None
    category: str | None = None
    guid: str | None = None
    published: datetime | None = None


class Snapshot(BaseModel, str_strip_whitespace=True):
    at: datetime
    source: str = Field(min_length=1)
    items: list[Row]


def read_timeline(path: Path, zone: tzinfo) -> Iterator[Snapshot]:
    """From a file, or a folder of them. Times that name no zone are in `zone`."""
    last = None
    for file in sorted(path.glob("*.jsonl*")) if path.is_dir() else [path]:
        for place, line in _lines(file):
            try:
                snapshot = Snapshot.model_validate_json(line)
            except ValidationError as error:
                first = error.errors()[0]
                key = ".".join(map(str, first["loc"]))
                raise TimelineError(": ".join(filter(None, (place, key, first["msg"])))) from None
            snapshot.at = snapshot.at.replace(tzinfo=snapshot.at.tzinfo or zone)
            if last and snapshot.at < last:
                raise TimelineError(f"{place}: it is earlier than the line before; sort by `at`")
            last = snapshot.at
            yield snapshot


def record(
    settings: TimelineSettings, at: datetime, lists: Iterable[tuple[str, Iterable[Item]]]
) -> None:
    """Write one pass as one file, so a crash cannot spoil others. Raises `OSError`."""
    folder = settings.path
    folder.mkdir(parents=True, exist_ok=True)
    snapshots = (
        Snapshot(at=at, source=source, items=[Row(**_filled(item)) for item in items])
        for source, items in lists
    )
    text = "".join(f"{snapshot.model_dump_json(exclude_unset=True)}\n" for snapshot in snapshots)
    unfinished = folder / "unfinished"
    unfinished.write_bytes(gzip.compress(text.encode()))
    unfinished.replace(folder / at.astimezone(UTC).strftime(_NAME))
    oldest = (at - timedelta(days=settings.keep_days)).astimezone(UTC).strftime(_NAME)
    for file in folder.glob(_RECORDED):
        if file.name < oldest:
            file.unlink(missing_ok=True)


def _filled(item: Item) -> dict[str, Any]:
    """A rank of null is written out: it says that position means nothing."""
    given = {name: value for name in Row.model_fields if (value := getattr(item, name))}
    return {"title": item.title, "rank": item.rank, **given}


def _lines(file: Path) -> Iterator[tuple[str, str]]:
    opener = gzip.open if file.suffix.lower() == ".gz" else open
    try:
        with opener(file, "rt", encoding="utf-8-sig") as stream:
            for number, line in enumerate(iter(partial(stream.readline, _LONGEST_LINE), ""), 1):
                if len(line) == _LONGEST_LINE:
                    raise TimelineError(f"{file}, line {number}: it is longer than 10 MB")
                if line.strip():
                    yield f"{file}, line {number}", line
    except UnicodeDecodeError:
        raise TimelineError(f"{file} is neither UTF-8 text nor named *.gz") from None
    except (OSError, EOFError, zlib.error) as error:
        raise TimelineError(f"{file} cannot be read: {error}") from None
