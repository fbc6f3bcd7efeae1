"""Every decision about an item, in order."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from math import inf

from pydantic import TypeAdapter

from service.common.reasons import (
    Text,
    code_of,
)
from service.store.protocol import AddMember, Store
from service.store.table import records_among, records_in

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
    reason: Text

    def as_json(self) -> dict[str, object]:
        return vars(self) | {"reason": str(self.reason), "reason_code": code_of(self.reason)}


_JSON = TypeAdapter(tuple[str, Decision])


def ledger_entry(decision: Decision, now: float, serial: str, seconds: int) -> AddMember:
    """`serial` keeps entries of one moment distinct and in order."""
    return AddMember(LEDGER_KEY, _JSON.dump_json((serial, decision)).decode(), now, seconds)


def read_ledger(
    store: Store, since: float = -inf, holding: str = "", until: float = inf
) -> Iterator[Decision]:
    return (entry[1] for _, entry in records_in(store, LEDGER_KEY, _JSON, since, holding, until))


def decisions_among(store: Store, members: Iterable[str]) -> Iterator[tuple[str, Decision]]:
    """Some members of the ledger, each with its decision."""
    return ((text, entry[1]) for text, entry in records_among(store, LEDGER_KEY, _JSON, members))
