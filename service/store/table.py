import hashlib
from collections import OrderedDict
from collections.abc import Iterable, Iterator
from functools import cached_property
from math import inf
from typing import Generic, TypeVar

from pydantic import TypeAdapter

from service.store.protocol import Put, Store

Record = TypeVar("Record")


class Table(Generic[Record]):
    """Records of one type, each stored as JSON under `name:id`.

    One that cannot be read is reported to the store, and counts as missing.
    The latest `cached` records are not parsed again while their text is the same.
    """

    def __init__(self, name: str, kind: type[Record], cached: int = 0) -> None:
        self._name = name
        self._kind = kind
        self._cached = cached
        self._latest: OrderedDict[str, tuple[int, Record]] = OrderedDict()

    @cached_property
    def _adapter(self) -> TypeAdapter[Record]:
        """Made at first use: each takes memory, and a set-up needs only some of the tables."""
        return TypeAdapter(self._kind)

    def key(self, record_id: str) -> str:
        return f"{self._name}:{record_id}"

    def load(self, store: Store, record_ids: Iterable[str]) -> dict[str, Record]:
        ids = list(dict.fromkeys(record_ids))
        found = zip(ids, store.values([self.key(record_id) for record_id in ids]), strict=True)
        records = {}
        for record_id, text in found:
            while text is not None and record_id not in records:
                try:
                    records[record_id] = self._parse(record_id, text)
                except ValueError:
                    text = store.reject(self.key(record_id), text)
        return records

    def get(self, store: Store, record_id: str) -> Record | None:
        return self.load(store, [record_id]).get(record_id)

    def put(self, record_id: str, record: Record, seconds: int) -> Put:
        text = self._adapter.dump_json(record).decode()
        self._keep(record_id, text, record)
        return Put(self.key(record_id), text, seconds)

    def _parse(self, record_id: str, text: str) -> Record:
        if (known := self._latest.get(record_id)) and known[0] == hash(text):
            return known[1]
        record = self._adapter.validate_json(text)
        self._keep(record_id, text, record)
        return record

    def _keep(self, record_id: str, text: str, record: Record) -> None:
        if self._cached:
            self._latest[record_id] = hash(text), record
            if len(self._latest) > self._cached:
                self._latest.popitem(last=False)


def records_in(
    store: Store,
    key: str,
    adapter: TypeAdapter[Record],
    since: float = -inf,
    holding: str = "",
    until: float = inf,
) -> Iterator[tuple[str, Record]]:
    """Each member of an index of JSON, with its record.

    `holding` is a quick sieve, such as an event's id: only members with that text are read.
    """
    members = (member for member, _ in store.members(key, since, until) if holding in member)
    return records_among(store, key, adapter, members)


def records_among(
    store: Store, key: str, adapter: TypeAdapter[Record], members: Iterable[str]
) -> Iterator[tuple[str, Record]]:
    """One that cannot be read is reported."""
    for member in members:
        try:
            yield member, adapter.validate_json(member)
        except ValueError:
            store.reject_member(key, member)


def fingerprint(*parts: str) -> str:
    """A short, stable id for some text."""
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:20]
