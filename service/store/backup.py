"""A whole store as JSON lines: a header, a line for each key, and last their count."""

import json
from collections.abc import Iterable, Iterator
from math import ceil, isfinite
from typing import TypeVar

from pydantic import BaseModel, Field, ValidationError

from service.common.paging import pages
from service.store.format import FORMAT_MARK, IMPORT_MARK, check_version
from service.store.lease import LEASE_KEY, POLLING_KEY
from service.store.protocol import (
    AddMember,
    Claim,
    Delete,
    Entry,
    Put,
    PutFields,
    Store,
    StoreError,
    Write,
)
from service.store.salvage import legible
from service.store.totals import TOTALS_KEY

Model = TypeVar("Model", bound=BaseModel)

# Redis answers no one while it commits, so each commit stays far below its five seconds.
_PAGE_WRITES = 5000
_PAGE_CHARACTERS = 2_000_000


class _Header(BaseModel, coerce_numbers_to_str=True):
    hotbrief_format: str


class _Line(BaseModel, allow_inf_nan=False):
    key: str
    content: str | dict[str, str] | list[tuple[str, float]]
    expires: float = Field(lt=1e11)
    """Unix time."""


class _Footer(BaseModel):
    keys: int


def export(store: Store, now: float) -> Iterator[str]:
    if store.values([FORMAT_MARK.key]) == [None]:
        raise StoreError("the store is empty", fix="check `store.url` and `store.prefix`")
    yield json.dumps({"hotbrief_format": int(FORMAT_MARK.value)})
    entries = _own_entries(store)
    for entry in entries:
        expires = int(now) + entry.seconds
        yield _Line(key=entry.key, content=_exportable(entry), expires=expires).model_dump_json()
    yield _Footer(keys=len(entries)).model_dump_json()


def read_backup(text: Iterable[str], now: float) -> list[list[Write]]:
    """The writes for each key that has not expired since. Raises `StoreError`."""
    lines = [(number, line) for number, line in enumerate(text, 1) if line.strip()] or [(1, "")]
    check_version(
        _parsed(_Header, lines[0], "this is not a hotbrief backup").hotbrief_format, "the backup"
    )
    is_cut = "the backup is cut short"
    if _parsed(_Footer, lines[-1], is_cut).keys != len(lines) - 2:
        raise StoreError(is_cut)
    entries = (_parsed(_Line, line, f"line {line[0]} is damaged") for line in lines[1:-1])
    return [_writes(entry, ceil(entry.expires - now)) for entry in entries if entry.expires > now]


def restore(
    store: Store, keys: list[list[Write]], lease: Claim, replace: bool, in_pages: bool = True
) -> None:
    """All or nothing; but if it stops between pages, nothing uses the store until it is rerun."""
    present = [Delete(entry.key) for entry in _own_entries(store)]
    if present and not replace and store.values([IMPORT_MARK.key]) == [None]:
        raise StoreError("the store is not empty; give --replace to discard what it holds")
    content = (write for writes in keys for write in writes)
    writes = [IMPORT_MARK, *present, FORMAT_MARK, *content, Delete(IMPORT_MARK.key)]
    for page in pages(writes, _PAGE_CHARACTERS, _weight) if in_pages else [writes]:
        store.commit(page, lease)


def _weight(write: Write) -> int:
    return max(len(repr(write)), _PAGE_CHARACTERS // _PAGE_WRITES)


def _exportable(entry: Entry) -> str | dict[str, str] | list[tuple[str, float]]:
    """Damage must not stop a backup."""
    match entry.content:
        case str(value):
            return legible(value)
        case dict(fields):
            return {legible(name): legible(value) for name, value in fields.items()}
        case members:
            return [(legible(member), score if isfinite(score) else 0) for member, score in members]


def _own_entries(store: Store) -> list[Entry]:
    """Without those of an installation whose prefix begins with ours."""
    entries = list(store.entries())
    keys = {entry.key for entry in entries}
    marked = (key.removesuffix(FORMAT_MARK.key) for key in keys if key.endswith(FORMAT_MARK.key))
    others = tuple(prefix for prefix in marked if prefix and prefix + TOTALS_KEY in keys)
    marks = (LEASE_KEY, POLLING_KEY, IMPORT_MARK.key)
    return [e for e in entries if e.key not in marks and not e.key.startswith(others)]


def _parsed(kind: type[Model], line: tuple[int, str], complaint: str) -> Model:
    try:
        return kind.model_validate_json(line[1])
    except ValidationError:
        raise StoreError(complaint) from None


def _writes(line: _Line, seconds: int) -> list[Write]:
    match line.content:
        case str(value):
            return [Put(line.key, value, seconds)]
        case dict(fields):
            return [PutFields(line.key, fields, seconds)] if fields else []
        case members:
            return [AddMember(line.key, member, score, seconds) for member, score in members]
