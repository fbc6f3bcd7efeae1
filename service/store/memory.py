import threading
from collections.abc import Callable, Iterator, Sequence
from math import ceil, inf
from operator import itemgetter
from typing import Any

from service.store.protocol import (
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
    TrimMembers,
    Write,
)

_SWEEP_SECONDS = 86_400


class MemoryStore:
    """A scratch store, for replays, dry runs and the demo."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._lock = threading.RLock()
        self._entries: dict[str, tuple[Any, float]] = {}
        """By key, a value, a hash's fields or an index's scores, and when that expires."""
        self._swept_at = -inf

    def values(self, keys: Sequence[str]) -> list[Any]:
        with self._lock:
            now = self._clock()
            return [self._content(key, now) for key in keys]

    def hashes(self, keys: Sequence[str]) -> list[dict[str, str]]:
        return [dict(fields or {}) for fields in self.values(keys)]

    def members(self, key: str, low: float = -inf, high: float = inf) -> list[tuple[str, float]]:
        with self._lock:
            scores = self._content(key, self._clock()) or _Scores()
            inside = [member for member in scores.items() if low <= member[1] <= high]
        return sorted(inside, key=itemgetter(1, 0))

    def indexes(self, keys: Sequence[str]) -> list[list[tuple[str, float]]]:
        return list(map(self.members, keys))

    def reject(self, key: str, text: str) -> str | None:
        return None

    def reject_member(self, key: str, member: str) -> None:
        pass

    def commit(self, writes: Sequence[Write], guard: Claim | None = None) -> None:
        with self._lock:
            now = self._clock()
            if now - self._swept_at > _SWEEP_SECONDS:
                self._entries = {key: e for key, e in self._entries.items() if e[1] > now}
                self._swept_at = now
            claims = (write for write in writes if isinstance(write, Claim))
            is_taken = any(self._content(c.key, now) not in (None, c.token) for c in claims)
            if is_taken or (guard and self._content(guard.key, now) != guard.token):
                raise Conflict("another pass holds the lease")
            for write in writes:
                self._apply(write, now)

    def entries(self) -> Iterator[Entry]:
        with self._lock:
            now, entries = self._clock(), sorted(self._entries.items())
        for key, (content, expires) in entries:
            if expires > now and content != {}:
                content = self.members(key) if isinstance(content, _Scores) else content
                yield Entry(key, content, ceil(expires - now))

    def cautions(self) -> list[str]:
        return []

    def close(self) -> None:
        self._entries = {}

    def _content(self, key: str, now: float) -> Any:
        entry = self._entries.get(key)
        return entry[0] if entry and entry[1] > now else None

    def _apply(self, write: Write, now: float) -> None:  # noqa: C901 (a case for each write)
        entries, key = self._entries, write.key
        content = self._content(key, now)
        match write:
            case Renew() if content is not None:
                entries[key] = content, now + write.seconds
            case PutFields():
                entries[key] = {**(content or {}), **write.fields}, now + write.seconds
            case Put():
                entries[key] = write.value, now + write.seconds
            case AddMember():
                content = content or _Scores()
                content[write.member] = float(write.score)
                entries[key] = content, now + write.seconds
            case Claim() if content is None:
                entries[key] = write.token, now + write.seconds
            case Delete():
                entries.pop(key, None)
            case Rename() if content is not None and self._content(write.to, now) is None:
                entries[write.to] = entries.pop(key)[0], now + write.seconds
            case RemoveMember() if content:
                content.pop(write.member, None)
            case TrimMembers() if content:
                for member, _ in self.members(key, high=write.up_to):
                    del content[member]


class _Scores(dict[str, float]):
    """An index, by member."""
