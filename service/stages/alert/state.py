"""Which troubles are worth a notice now. Pure."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace

from channels.message import Button
from service.common.reasons import Text, about

_DAY_SECONDS = 86_400
_FORGOTTEN_AFTER_SECONDS = 30 * _DAY_SECONDS


@dataclass(frozen=True)
class Check:
    """How a subject fared in one pass, and how long a fault must last to be told."""

    subject: str
    fault: Text
    passes: int = 1
    hours: float = 0
    tells_each: bool = False
    """Another fault of the subject is news, and not the same trouble going on."""


@dataclass(frozen=True)
class Incident:
    since: float
    seen_at: float
    passes: int = 0
    fault: Text = ""
    told_at: float | None = None


@dataclass(frozen=True)
class Notice:
    headline: str
    detail: str
    routes: tuple[str, ...]
    """Those that still owe it."""
    doubtful_sends: int = 0
    not_before: float = 0
    buttons: tuple[Button, ...] = ()


@dataclass
class AlertState:
    troubles: dict[str, Incident] = field(default_factory=dict)
    owed: list[Notice] = field(default_factory=list)
    capped_on: str = ""
    last_posts: dict[str, float] = field(default_factory=dict)
    """By channel; until its first post, when it was first seen."""
    last_pass: str = ""
    """The id of the last that was counted, of those that held the lease."""

    def is_unheard(self, routes: Collection[str]) -> bool:
        """Something is to be told, and no route has taken it."""
        if not routes:
            return any(incident.told_at is not None for incident in self.troubles.values())
        return any(set(routes) <= set(notice.routes) for notice in self.owed)

    def take(self, checks: Iterable[Check], now: float) -> list[tuple[str, Text]]:
        """The kind of notice and a line, for each subject that has begun, goes on or is over."""
        lines = [line for check in checks if (line := self._take(check, now))]
        recent = now - _FORGOTTEN_AFTER_SECONDS
        self.troubles = {name: t for name, t in self.troubles.items() if t.seen_at > recent}
        return lines

    def hasten(self, subject: str, now: float) -> list[tuple[str, Text]]:
        """As `take`, for a fault that cannot wait for its threshold."""
        incident = self.troubles.get(subject)
        return self.take([Check(subject, incident.fault)], now) if incident else []

    def _take(self, check: Check, now: float) -> tuple[str, Text] | None:
        incident = self.troubles.pop(check.subject, Incident(now, now))
        if not check.fault:
            return None if incident.told_at is None else ("recovered", check.subject)
        if check.tells_each and str(check.fault) != str(incident.fault):
            incident = Incident(now, now)
        incident = Incident(
            since=min(incident.since, now),  # the clock may have gone back
            seen_at=now,
            passes=incident.passes + 1,
            fault=check.fault,
            told_at=incident.told_at and min(incident.told_at, now),
        )
        if incident.told_at is None:
            kind = "trouble"
            is_due = incident.passes >= check.passes and now - incident.since >= check.hours * 3600
        else:
            kind, is_due = "reminder", now - incident.told_at >= _DAY_SECONDS
        self.troubles[check.subject] = replace(incident, told_at=now) if is_due else incident
        return (kind, about(check.subject, check.fault)) if is_due else None
