import json
import sqlite3
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from math import ceil, inf
from pathlib import Path

from pydantic import TypeAdapter

from service.store.protocol import (
    CLAIM_SLACK_SECONDS,
    AddMember,
    Claim,
    Conflict,
    Delete,
    Entry,
    Put,
    PutFields,
    RemoveMember,
    Rename,
    Renew,
    StoreError,
    TrimMembers,
    Write,
    WrongKind,
)
from service.store.sqlite_file import SqliteFile

# Every key is a row of `entries`; a hash is held as JSON, and an index's members beside it.
_SCHEMA = """
PRAGMA foreign_keys = ON;
CREATE TABLE IF NOT EXISTS entries (
    key TEXT PRIMARY KEY, kind TEXT NOT NULL, value TEXT NOT NULL, expires REAL NOT NULL
);
CREATE INDEX IF NOT EXISTS entries_by_expiry ON entries (expires);
CREATE TABLE IF NOT EXISTS members (
    key TEXT NOT NULL REFERENCES entries ON DELETE CASCADE,
    member TEXT NOT NULL, score REAL NOT NULL, PRIMARY KEY (key, member)
) WITHOUT ROWID;
"""
_CLOCK_SCHEMA = "CREATE TABLE IF NOT EXISTS clock (id INTEGER PRIMARY KEY, last_write REAL)"
# Made at the first write, since a reader may not be allowed to.
_SCORE_INDEX = "CREATE INDEX IF NOT EXISTS members_by_score ON members (key, score)"
_FIELDS = TypeAdapter(dict[str, str])
_UPSERT = "INSERT INTO entries VALUES (?, ?, ?, ?) ON CONFLICT (key) DO "
_UPDATE = _UPSERT + "UPDATE SET expires = excluded.expires"
_PUT = _UPDATE + ", kind = 'value', value = excluded.value"
_PATCH = (
    _UPDATE + ", value = json_patch(value, excluded.value)"
    " WHERE kind = 'hash' AND typeof(value) = 'text' AND json_valid(value)"
)
_COPY = "INSERT OR IGNORE INTO entries SELECT ?, kind, value, ? FROM entries WHERE key = ?"
_RENEW = "UPDATE entries SET expires = ? WHERE key IN (SELECT value FROM json_each(?))"
# Leases, pauses, rests and caches last no longer than this. Other keys do no harm by staying.
_SHORT_LIVED_SECONDS = 86_400
_CLOCK_SLACK_SECONDS = 5
_DISK_FAULTS = ("SQLITE_FULL", "SQLITE_IOERR")


class SqliteStore:
    """A file, opened at first use."""

    def __init__(self, path: Path, prefix: str, clock: Callable[[], float]) -> None:
        self.path = path
        self._prefix = prefix
        self._clock = clock
        self._lock = threading.Lock()
        self._file = SqliteFile(path, _SCHEMA)

    def values(self, keys: Sequence[str]) -> list[str | None]:
        return self._texts(keys, "value")

    def hashes(self, keys: Sequence[str]) -> list[dict[str, str]]:
        found = [{} if text is None else _fields(text) for text in self._texts(keys, "hash")]
        if wrong := [key for key, fields in zip(keys, found, strict=True) if fields is None]:
            raise WrongKind(wrong)
        return [fields or {} for fields in found]

    def members(self, key: str, low: float = -inf, high: float = inf) -> list[tuple[str, float]]:
        return self.indexes([key], low, high)[0]

    def indexes(
        self, keys: Sequence[str], low: float = -inf, high: float = inf
    ) -> list[list[tuple[str, float]]]:
        other = "SELECT 1 FROM entries WHERE key = ? AND expires > ? AND kind != 'index'"
        members = (
            "SELECT CAST(member AS TEXT), score FROM members JOIN entries USING (key)"
            " WHERE key = ? AND expires > ? AND score BETWEEN ? AND ? ORDER BY score, member"
        )
        with self._database() as database:
            run, now = database.execute, self._clock()
            if wrong := [key for key in keys if run(other, (self._prefix + key, now)).fetchone()]:
                raise WrongKind(wrong)
            return [run(members, (self._prefix + key, now, low, high)).fetchall() for key in keys]

    def commit(self, writes: Sequence[Write], guard: Claim | None = None) -> None:
        with self._database(for_writing=True) as database:
            try:
                with database:
                    self._write(database, writes, guard)
            except Conflict:
                for claim in (write for write in writes if isinstance(write, Claim)):
                    self._cut_short(database, claim)
                raise
            finally:
                self._file.after_writing(database)

    def entries(self) -> Iterator[Entry]:
        with self._database() as database:
            rows = database.execute(
                "SELECT substr(key, length(:prefix) + 1), kind, CAST(value AS TEXT), expires - :now"
                " FROM entries WHERE substr(key, 1, length(:prefix)) = :prefix"
                " AND expires > :now ORDER BY key",
                {"prefix": self._prefix, "now": self._clock()},
            ).fetchall()
        for key, kind, value, seconds in rows:
            if kind != "index":
                fields = _fields(value) if kind == "hash" else None
                yield Entry(key, value if fields is None else fields, ceil(seconds))
            elif members := self.members(key):
                yield Entry(key, members, ceil(seconds))

    def cautions(self) -> list[str]:
        return []

    def close(self) -> None:
        with self._lock:
            self._file.close()

    @contextmanager
    def _database(self, for_writing: bool = False) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock:
                try:
                    yield self._file.connection(for_writing)
                finally:
                    self._file.after_use()
        except (sqlite3.Error, OSError) as error:
            template = "the SQLite file {path} cannot be used: {cause}"
            is_disk = getattr(error, "sqlite_errorname", "").startswith(_DISK_FAULTS)
            fix = "check that its disk works and is not full" if is_disk else ""
            raise StoreError(template, fix, path=str(self.path), cause=str(error)) from error

    def _texts(self, keys: Sequence[str], kind: str) -> list[str | None]:
        full_keys = [self._prefix + key for key in keys]
        with self._database() as database:
            rows = database.execute(
                "SELECT key, CASE kind WHEN ? THEN CAST(value AS TEXT) END FROM entries"
                " WHERE key IN (SELECT value FROM json_each(?)) AND expires > ?",
                (kind, json.dumps(full_keys), self._clock()),
            )
            found = dict(rows)
        if wrong := [key.removeprefix(self._prefix) for key, text in found.items() if text is None]:
            raise WrongKind(wrong)
        return [found.get(key) for key in full_keys]

    def _write(
        self, database: sqlite3.Connection, writes: Sequence[Write], guard: Claim | None
    ) -> None:
        database.execute("BEGIN IMMEDIATE")
        database.execute(_SCORE_INDEX)
        now = self._clock()
        database.execute("DELETE FROM entries WHERE expires <= ?", (now,))
        if guard:
            _require(database, self._prefix + guard.key, guard.token)
        if _follow_clock(database, now) and guard:  # its holder is alive, and keeps it
            _apply(database, guard, self._prefix, now)
        for seconds, run in groupby(writes, _renewed_for):
            if seconds is None:
                for write in run:
                    _apply(database, write, self._prefix, now)
            else:  # in one statement, as there may be thousands
                keys = [self._prefix + write.key for write in run]
                database.execute(_RENEW, (now + seconds, json.dumps(keys)))

    def _cut_short(self, database: sqlite3.Connection, claim: Claim) -> None:
        end = self._clock() + claim.seconds
        database.execute(
            "UPDATE entries SET expires = ? WHERE key = ? AND expires > ?",
            (end, self._prefix + claim.key, end + CLAIM_SLACK_SECONDS),
        )


def _follow_clock(database: sqlite3.Connection, now: float) -> bool:
    """Whether it has gone back. That ends the short-lived keys, whose age no one can tell."""
    database.execute(_CLOCK_SCHEMA)
    [last] = database.execute("SELECT total(last_write) FROM clock").fetchone()
    if abs(now - last) <= _CLOCK_SLACK_SECONDS:
        return False
    database.execute("REPLACE INTO clock VALUES (1, ?)", (now,))
    if went_back := bool(now < last):
        horizon = last + _CLOCK_SLACK_SECONDS + _SHORT_LIVED_SECONDS
        database.execute("DELETE FROM entries WHERE expires <= ?", (horizon,))
    return went_back


def _fields(text: str) -> dict[str, str] | None:
    try:
        return _FIELDS.validate_json(text)
    except ValueError:
        return None


def _require(database: sqlite3.Connection, key: str, token: str) -> None:
    if database.execute("SELECT value FROM entries WHERE key = ?", (key,)).fetchone() != (token,):
        raise Conflict("another pass holds the lease")


def _renewed_for(write: Write) -> int | None:
    return write.seconds if isinstance(write, Renew) else None


def _apply(database: sqlite3.Connection, write: Write, prefix: str, now: float) -> None:  # noqa: C901 (a case for each write)
    run, key = database.execute, prefix + write.key
    match write:
        case Claim():
            run(_UPSERT + "NOTHING", (key, "value", write.token, now + write.seconds))
            _require(database, key, write.token)
        case Put():
            run(_PUT, (key, "value", write.value, now + write.seconds))
        case PutFields():
            row = (key, "hash", json.dumps(dict(write.fields)), now + write.seconds)
            if not run(_PATCH, row).rowcount:
                raise WrongKind([write.key])
        case Delete():
            run("DELETE FROM entries WHERE key = ?", (key,))
        case Rename():
            if run(_COPY, (prefix + write.to, now + write.seconds, key)).rowcount:
                run("UPDATE members SET key = ? WHERE key = ?", (prefix + write.to, key))
                run("DELETE FROM entries WHERE key = ?", (key,))
        case AddMember():
            row = (key, "index", "", now + write.seconds)
            if not run(_UPDATE + " WHERE kind = 'index'", row).rowcount:
                raise WrongKind([write.key])
            run("REPLACE INTO members VALUES (?, ?, ?)", (key, write.member, write.score))
        case RemoveMember():  # as bytes, since a damaged one may not be text
            run(
                "DELETE FROM members WHERE key = :key AND member IN (CAST(:raw AS TEXT), :raw)",
                {"key": key, "raw": write.member.encode(errors="surrogateescape")},
            )
        case TrimMembers():
            run("DELETE FROM members WHERE key = ? AND score <= ?", (key, write.up_to))
