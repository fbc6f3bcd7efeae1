"""What every store offers. Each write sets an expiry, and is safe to repeat."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import inf
from typing import Protocol

from service.common.reasons import Fault


class StoreError(Fault):
    """The store cannot be used."""


class Unsupported(StoreError):
    """It is a kind of server that cannot hold the store, so waiting will not help."""


class Conflict(StoreError):
    """A batch wrote nothing, because its guard or one of its claims belongs to someone else."""


@dataclass(frozen=True, slots=True)
class Claim:
    """`SET key token NX EX seconds`"""

    key: str
    token: str
    seconds: int


@dataclass(frozen=True, slots=True)
class Put:
    key: str
    value: str
    seconds: int


@dataclass(frozen=True, slots=True)
class PutFields:
    """Set some fields of a hash, keeping the others."""

    key: str
    fields: Mapping[str, str]
    seconds: int


@dataclass(frozen=True, slots=True)
class Renew:
    key: str
    seconds: int


@dataclass(frozen=True, slots=True)
class Delete:
    key: str


@dataclass(frozen=True, slots=True)
class AddMember:
    key: str
    member: str
    score: float
    seconds: int


@dataclass(frozen=True, slots=True)
class RemoveMember:
    key: str
    member: str


@dataclass(frozen=True, slots=True)
class TrimMembers:
    """Remove the members that score `up_to` or less."""

    key: str
    up_to: float


Write = Claim | Put | PutFields | Renew | Delete | AddMember | RemoveMember | TrimMembers


@dataclass(frozen=True, slots=True)
class Entry:
    """One key with all that it holds: a value, a hash's fields, or an index's scored members."""

    key: str
    content: str | dict[str, str] | list[tuple[str, float]]
    seconds: int
    """Until it expires."""


class Store(Protocol):
    """Each call is one round trip, may come from any thread, and raises only `StoreError`."""

    def values(self, keys: Sequence[str]) -> list[str | None]: ...

    def hashes(self, keys: Sequence[str]) -> list[dict[str, str]]: ...

    def members(self, key: str, low: float = -inf, high: float = inf) -> list[tuple[str, float]]:
        """Members with scores from `low` to `high` inclusive, by score and then by text."""

    def commit(self, writes: Sequence[Write], guard: Claim | None = None) -> None:
        """Apply all the writes, in order, or none. `guard` must still be held."""

    def entries(self) -> Iterator[Entry]:
        """Everything under the prefix. Unlike the others, this takes many round trips."""

    def cautions(self) -> list[str]:
        """Ways in which the server is set up to forget, each with its fix."""

    def close(self) -> None: ...
