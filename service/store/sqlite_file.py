"""The connection to the SQLite file, which other programs may read, copy or replace."""

import sqlite3
from contextlib import suppress
from functools import partial
from pathlib import Path

_WAIT_MILLISECONDS = 10_000
_SHARING_FAULTS = ("SQLITE_IOERR_SHM", "SQLITE_CANTOPEN")


class SqliteFile:
    """Opened at first use, and made at the first write. It serves one thread at a time."""

    def __init__(self, path: Path, schema: str) -> None:
        self._path = path
        self._schema = schema
        self._connection: sqlite3.Connection | None = None
        self._stamp: tuple[int, ...] = ()
        self._is_shared = True

    def connection(self, for_writing: bool) -> sqlite3.Connection:
        # SQLite itself would go on with a file that was replaced, or with its cached pages.
        if (stamp := self._current_stamp()) != self._stamp or not stamp:
            self.close()
        if not self._connection:
            is_needed = stamp or for_writing
            self._connection = self._open() if is_needed else self._connect(":memory:")
            self._stamp = stamp
        if for_writing and _begins_log(self._connection):
            self.close()
            self._connection = self._open()
        return self._connection

    def after_writing(self, database: sqlite3.Connection) -> None:
        """Empty the log into the file, so that a copy of the file alone is whole."""
        with suppress(sqlite3.OperationalError):  # the write is safe in the log
            _at_once(database, "PRAGMA wal_checkpoint(TRUNCATE)")
        self._stamp = self._current_stamp()

    def after_use(self) -> None:
        if not self._is_shared:
            self.close()

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def _open(self) -> sqlite3.Connection:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        try:
            return self._connect(self._path)
        except sqlite3.OperationalError as error:
            if not error.sqlite_errorname.startswith(_SHARING_FAULTS):
                raise
        # A full disk and some mounts cannot hold the log's shared index. A sole user needs none.
        return self._connect(self._path, is_shared=False)

    def _connect(self, path: Path | str, is_shared: bool = True) -> sqlite3.Connection:
        database = sqlite3.connect(
            path, _WAIT_MILLISECONDS / 1000, isolation_level=None, check_same_thread=False
        )
        database.text_factory = partial(str, encoding="utf-8", errors="surrogateescape")
        try:
            database.execute(f"PRAGMA locking_mode = {'NORMAL' if is_shared else 'EXCLUSIVE'}")
            database.executescript(self._schema)
        except sqlite3.Error:
            database.close()
            raise
        self._is_shared = is_shared
        return database

    def _current_stamp(self) -> tuple[int, ...]:
        with suppress(FileNotFoundError):
            found = self._path.stat()
            return found.st_ino, found.st_size, found.st_ctime_ns, found.st_mtime_ns
        return ()


def _begins_log(database: sqlite3.Connection) -> bool:
    """Only with a write-ahead log does a reader not block a writer."""
    if database.execute("PRAGMA journal_mode").fetchone() != ("wal",):
        with suppress(sqlite3.OperationalError):  # someone is reading; the next write tries again
            return _at_once(database, "PRAGMA journal_mode = WAL") == [("wal",)]
    return False


def _at_once(database: sqlite3.Connection, statement: str) -> list[object]:
    """Without waiting for any reader."""
    database.execute("PRAGMA busy_timeout = 0")
    try:
        return database.execute(statement).fetchall()
    finally:
        database.execute(f"PRAGMA busy_timeout = {_WAIT_MILLISECONDS}")
