import json
import sqlite3
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from math import ceil, inf
from pathlib import Path

from service.store.protocol import (
    AddMember,
    Claim,
    Conflict,
    Delete,
    Entry,
    Put,
    PutFields,
    RemoveMember,
    Renew,
    StoreError,
    TrimMembers,
    Write,
)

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
_UPSERT = "INSERT INTO entries VALUES (?, ?, ?, ?) ON CONFLICT (key) DO "
_REPLACE = _UPSERT + "UPDATE SET value = excluded.value, expires = excluded.expires"
_PATCH = (
    _UPSERT + "UPDATE SET value = json_patch(value, excluded.value), expires = excluded.expires"
)
_RENEW = "UPDATE entries SET expires = ? WHERE key IN (SELECT value FROM json_each(?))"


class SqliteStore:
    """A file, opened at first use."""

    def __init__(self, path: Path, prefix: str, clock: Callable[[], float]) -> None:
        self.path = path
        self._prefix = prefix
        self._clock = clock
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None

    def values(self, keys: Sequence[str]) -> list[str | None]:
        full_keys = [self._prefix + key for key in keys]
        with self._database() as database:
            rows = database.execute(
                "SELECT key, value FROM entries"
                " WHERE key IN (SELECT value FROM json_each(?)) AND expires > ?",
                (json.dumps(full_keys), self._clock()),
            )
            found = dict(rows)
        return [found.get(key) for key in full_keys]

    def hashes(self, keys: Sequence[str]) -> list[dict[str, str]]:
        return [json.loads(value) if value else {} for value in self.values(keys)]

    def members(self, key: str, low: float = -inf, high: float = inf) -> list[tuple[str, float]]:
        with self._database() as database:
            return database.execute(
                "SELECT member, score FROM members JOIN entries USING (key)"
                " WHERE key = ? AND expires > ? AND score BETWEEN ? AND ? ORDER BY score, member",
                (self._prefix + key, self._clock(), low, high),
            ).fetchall()

    def commit(self, writes: Sequence[Write], guard: Claim | None = None) -> None:
        with self._database() as database, database:
            database.execute("BEGIN IMMEDIATE")
            now = self._clock()
            database.execute("DELETE FROM entries WHERE expires <= ?", (now,))
            if guard:
                _require(database, self._prefix + guard.key, guard.token)
            for seconds, run in groupby(writes, _renewed_for):
                if seconds is None:
                    for write in run:
                        _apply(database, write, self._prefix + write.key, now)
                else:  # in one statement, as a quiet pass is thousands of these and little else
                    keys = [self._prefix + write.key for write in run]
                    database.execute(_RENEW, (now + seconds, json.dumps(keys)))

    def entries(self) -> Iterator[Entry]:
        with self._database() as database:
            rows = database.execute(
                "SELECT substr(key, length(:prefix) + 1), kind, value, expires - :now FROM entries"
                " WHERE substr(key, 1, length(:prefix)) = :prefix AND expires > :now ORDER BY key",
                {"prefix": self._prefix, "now": self._clock()},
            ).fetchall()
        for key, kind, value, seconds in rows:
            if kind != "index":
                yield Entry(key, json.loads(value) if kind == "hash" else value, ceil(seconds))
            elif members := self.members(key):
                yield Entry(key, members, ceil(seconds))

    def cautions(self) -> list[str]:
        return []

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
                self._connection = None

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock:
                self._connection = self._connection or self._connect()
                yield self._connection
        except (sqlite3.Error, OSError) as error:
            template = "the SQLite file {path} cannot be used: {cause}"
            raise StoreError(template, path=str(self.path), cause=str(error)) from error

    def _connect(self) -> sqlite3.Connection:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        connection = sqlite3.connect(
            self.path, timeout=10, isolation_level=None, check_same_thread=False
        )
        connection.executescript(_SCHEMA)
        return connection


def _require(database: sqlite3.Connection, key: str, token: str) -> None:
    if database.execute("SELECT value FROM entries WHERE key = ?", (key,)).fetchone() != (token,):
        raise Conflict("another pass holds the lease")


def _renewed_for(write: Write) -> int | None:
    return write.seconds if isinstance(write, Renew) else None


def _apply(database: sqlite3.Connection, write: Write, key: str, now: float) -> None:
    run = database.execute
    match write:
        case Claim():
            run(_UPSERT + "NOTHING", (key, "value", write.token, now + write.seconds))
            _require(database, key, write.token)
        case Put():
            run(_REPLACE, (key, "value", write.value, now + write.seconds))
        case PutFields():
            run(_PATCH, (key, "hash", json.dumps(dict(write.fields)), now + write.seconds))
        case Delete():
            run("DELETE FROM entries WHERE key = ?", (key,))
        case AddMember():
            run(_REPLACE, (key, "index", "", now + write.seconds))
            run("REPLACE INTO members VALUES (?, ?, ?)", (key, write.member, write.score))
        case RemoveMember():
            run("DELETE FROM members WHERE key = ? AND member = ?", (key, write.member))
        case TrimMembers():
            run("DELETE FROM members WHERE key = ? AND score <= ?", (key, write.up_to))
