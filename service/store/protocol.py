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


class WrongKind(StoreError):
    """Nothing was read or written, because these keys hold what hotbrief never put there."""

    def __init__(self, keys: Sequence[str]) -> None:
        super().__init__("the record `{key}` cannot be read", key=keys[0])
        self.keys = keys


CLAIM_SLACK_SECONDS = 60


@dataclass(frozen=True, slots=True)
class Claim:
    """`SET key token NX EX seconds`

    If another's has over `CLAIM_SLACK_SECONDS` more left, a clock has gone back, and it is cut
    to `seconds`.
    """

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
class Rename:
    """Whatever the key holds. Nothing moves if it is missing, or if `to` exists."""

    key: str
    to: str
    seconds: int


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


Write = Claim | Put | PutFields | Renew | Delete | Rename | AddMember | RemoveMember | TrimMembers


@dataclass(frozen=True, slots=True)
class Entry:
    """One key with all that it holds: a value, a hash's fields, or an index's scored members."""

    key: str
    content: str | dict[str, str] | list[tuple[str, float]]
    seconds: int
    """Until it expires."""


class Backend(Protocol):
    """Each call may come from any thread, and raises only `StoreError`.

    It is one round trip, unless it reads thousands of keys. Bytes that are not UTF-8 come as
    surrogates.
    """

    def values(self, keys: Sequence[str]) -> list[str | None]: ...

    def hashes(self, keys: Sequence[str]) -> list[dict[str, str]]: ...

    def members(self, key: str, low: float = -inf, high: float = inf) -> list[tuple[str, float]]:
        """Members with scores from `low` to `high` inclusive, by score and then by text."""

    def indexes(self, keys: Sequence[str]) -> list[list[tuple[str, float]]]:
        """All the members of each."""

    def commit(self, writes: Sequence[Write], guard: Claim | None = None) -> None:
        """Apply all the writes, in order, or none. `guard` must still be held."""

    def entries(self) -> Iterator[Entry]:
        """Everything of hotbrief's under the prefix, in many round trips."""

    def cautions(self) -> list[str]:
        """Ways in which the server is set up to forget, each with its fix."""

    def close(self) -> None: ...


class Store(Backend, Protocol):
    """Gives only text, no value that is empty, and never raises `WrongKind`."""

    def reject(self, key: str, text: str) -> str | None:
        """Report a value that cannot be parsed. Gives what to read instead."""

    def reject_member(self, key: str, member: str) -> None: ...
