"""Which channels and sources the stored state belongs to."""

from dataclasses import dataclass

from service.store.table import Table


@dataclass(frozen=True, kw_only=True)
class Member:
    name: str
    place: str
    """A fingerprint of where it sends or reads."""


@dataclass(frozen=True, kw_only=True)
class Roster:
    channels: tuple[Member, ...] = ()


ROSTER = Table("roster", Roster)
