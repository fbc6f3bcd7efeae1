"""Which channels and sources the stored state belongs to, whatever they are called now."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from operator import attrgetter

from service.store.table import Table, fingerprint

# In order. The chat or the address counts for more than the name.
_LIKENESSES = [
    attrgetter(*fields) for fields in (("place", "name"), ("place", "setup"), ("place",), ("name",))
]


@dataclass(frozen=True, kw_only=True)
class Member:
    name: str
    place: str
    """A fingerprint of where it sends or reads."""
    setup: str = ""
    """One of its other settings, which tell apart those in one place."""
    first_name: str = ""
    left_at: float | None = None
    """When it was taken out of the settings."""


@dataclass(frozen=True, kw_only=True)
class Renames:
    """New names by old ones."""

    channels: dict[str, str] = field(default_factory=dict)
    sources: dict[str, str] = field(default_factory=dict)
    done_to: str = ""
    """The last event whose records have been moved."""


@dataclass(frozen=True, kw_only=True)
class Roster:
    channels: tuple[Member, ...] = ()
    sources: tuple[Member, ...] = ()
    unfinished: Renames | None = None


ROSTER = Table("roster", Roster)
ROSTER_ID = "names"


def succession(
    before: Sequence[Member], configured: Sequence[Member], now: float, kept_seconds: float
) -> tuple[tuple[Member, ...], dict[str, str]]:
    """The members from now on, and the new name of each that has one."""
    origins = _origins(before, configured)
    taken = {old.first_name for old in before}

    def first_name(member: Member) -> str:
        if member in origins:
            return origins[member].first_name
        return fingerprint(member.name, str(now)) if member.name in taken else member.name

    names = {member.name for member in configured} | {old.name for old in origins.values()}
    absent = (replace(old, left_at=old.left_at or now) for old in before if old.name not in names)
    members = (
        *(replace(member, first_name=first_name(member)) for member in configured),
        *(old for old in absent if (old.left_at or 0) > now - kept_seconds),
    )
    return members, {old.name: new.name for new, old in origins.items() if old.name != new.name}


def _origins(before: Sequence[Member], configured: Sequence[Member]) -> dict[Member, Member]:
    origins: dict[Member, Member] = {}
    for has_left in (False, True):
        for likeness in _LIKENESSES:
            used = set(origins.values())
            free: dict[object, list[Member]] = {}
            for old in before:
                if bool(old.left_at) == has_left and old not in used:
                    free.setdefault(likeness(old), []).append(old)
            for member in configured:
                if member not in origins and (alike := free.get(likeness(member))):
                    origins[member] = alike.pop(0)
    return origins
