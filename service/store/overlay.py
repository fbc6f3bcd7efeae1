import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from math import inf

from service.store.memory import MemoryStore
from service.store.protocol import (
    AddMember,
    Claim,
    Delete,
    Entry,
    Put,
    PutFields,
    RemoveMember,
    Store,
    TrimMembers,
    Write,
)

_COPY_SECONDS = 86_400


class Overlay:
    """Reads through to a store and keeps every write to itself, for dry runs.

    A key is copied into memory when it is first touched.
    """

    def __init__(self, base: Store, clock: Callable[[], float]) -> None:
        self._base = base
        self._copy = MemoryStore(clock)
        self._copied: set[str] = set()
        self._lock = threading.RLock()

    def values(self, keys: Sequence[str]) -> list[str | None]:
        with self._lock:
            fresh = self._untouched(keys)
            found = zip(fresh, self._base.values(fresh), strict=True)
            self._copy.commit([Put(k, v, _COPY_SECONDS) for k, v in found if v is not None])
            return self._copy.values(keys)

    def hashes(self, keys: Sequence[str]) -> list[dict[str, str]]:
        with self._lock:
            fresh = self._untouched(keys)
            found = zip(fresh, self._base.hashes(fresh), strict=True)
            self._copy.commit(
                [PutFields(k, fields, _COPY_SECONDS) for k, fields in found if fields]
            )
            return self._copy.hashes(keys)

    def members(self, key: str, low: float = -inf, high: float = inf) -> list[tuple[str, float]]:
        with self._lock:
            if self._untouched([key]):
                found = self._base.members(key)
                self._copy.commit([AddMember(key, *member, _COPY_SECONDS) for member in found])
            return self._copy.members(key, low, high)

    def indexes(self, keys: Sequence[str]) -> list[list[tuple[str, float]]]:
        return list(map(self.members, keys))

    def reject(self, key: str, text: str) -> str | None:
        return self._base.reject(key, text)

    def reject_member(self, key: str, member: str) -> None:
        self._base.reject_member(key, member)

    def commit(self, writes: Sequence[Write], guard: Claim | None = None) -> None:
        with self._lock:
            self.values([w.key for w in (*writes, guard) if isinstance(w, Claim)])
            self.hashes([w.key for w in writes if isinstance(w, PutFields)])
            indexes = {
                w.key for w in writes if isinstance(w, AddMember | RemoveMember | TrimMembers)
            }
            for key in indexes - self._copied:
                self.members(key)
            self._copy.commit(writes, guard)
            self._copied.update(w.key for w in writes if isinstance(w, Put | Delete))

    def entries(self) -> Iterator[Entry]:
        return self._base.entries()

    def cautions(self) -> list[str]:
        return self._base.cautions()

    def close(self) -> None:
        self._copy.close()

    def _untouched(self, keys: Iterable[str]) -> list[str]:
        fresh = list(set(keys) - self._copied)
        self._copied.update(fresh)
        return fresh
