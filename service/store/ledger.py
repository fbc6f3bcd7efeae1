"""Every decision about an item, in order."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from math import inf

from service.store.protocol import AddMember, Store

LEDGER_KEY = "ledger"


@dataclass(frozen=True, kw_only=True)
class Decision:
    at: str
    channel: str | None
    source: str
    title: str
    event: str | None
    category: str | None
    outcome: str
    reason: str


def ledger_entry(decision: Decision, now: float, serial: str, seconds: int) -> AddMember:
    """`serial` keeps entries of one moment distinct and in order."""
    entry = json.dumps([serial, asdict(decision)], ensure_ascii=False)
    return AddMember(LEDGER_KEY, entry, now, seconds)


def read_ledger(store: Store, since: float = -inf, holding: str = "") -> Iterator[Decision]:
    """`holding` is a quick sieve, such as an event's id: only entries with that text are read."""
    for entry, _ in store.members(LEDGER_KEY, since):
        if holding in entry:
            yield Decision(**json.loads(entry)[1])
