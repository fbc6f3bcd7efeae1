"""What is kept about models: outages, needs, pace, the day's tokens, and the ledger of calls."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from math import inf
from typing import Any

from pydantic import TypeAdapter

from service.common.reasons import Reason, Text, joined, phrase
from service.store.protocol import AddMember, Store
from service.store.table import Table, records_in

CALLS_KEY = "calls"


@dataclass(frozen=True, kw_only=True)
class Outage:
    failures: int = 0
    """In a row."""
    rests: int = 0
    rests_from: float = 0
    rests_until: float = 0
    cause: Text = ""
    limited_at: float = 0
    """The last pass in which a rate limit counted as a failure."""
    declined: tuple[str, ...] = ()
    """The events in a row whose requests the host refused, for no reason that we know."""

    def is_resting(self, now: float) -> bool:
        """A rest that has yet to begin shows that the clock went back, and is over."""
        return self.rests_from <= now < self.rests_until


@dataclass(frozen=True, kw_only=True)
class Needs:
    """How a request must differ from the usual one, for this model at its host."""

    reasons: bool = False
    without: tuple[str, ...] = ()
    thinking_off: bool = False
    cap_field: str = "max_tokens"
    ceiling: int = 0
    """The highest cap that the host takes, if it has refused one."""


@dataclass(frozen=True, kw_only=True)
class Timing:
    seconds: tuple[float, ...]
    """Of the latest answers."""
    at: float
    """The pass that timed the last."""


Pace = dict[str, Timing]
"""By kind of task."""


@dataclass(frozen=True, kw_only=True)
class Call:
    id: str
    at: str
    task: str
    event: str | None
    model: str
    prompt: str
    """Its hash."""
    tokens: int
    seconds: float
    error: str | None
    cause: Text = ""
    """The error, to be put into any language. Release 67734d6 did not keep it."""

    @property
    def fault(self) -> Text:
        return self.cause or self.error or ""

    def as_json(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if name != "cause"}


OUTAGES = Table("outage", Outage)
NEEDS = Table("needs", Needs)
PACES = Table("pace", Pace)
TOKENS = Table("tokens", int)
"""By local date."""
_JSON = TypeAdapter(Call)


def call_entry(call: Call, now: float, seconds: int) -> AddMember:
    return AddMember(CALLS_KEY, _JSON.dump_json(call).decode(), now, seconds)


def read_calls(
    store: Store, since: float = -inf, holding: str = "", until: float = inf
) -> Iterator[Call]:
    return (call for _, call in records_in(store, CALLS_KEY, _JSON, since, holding, until))


def describe(call: Call) -> Reason:
    template = "{task} by {model}: {tokens} tokens, {seconds:.1f} s, prompt {prompt}"
    cost = {"tokens": call.tokens, "seconds": call.seconds, "prompt": call.prompt}
    return joined((phrase(template, task=call.task, model=call.model, **cost), call.fault))
