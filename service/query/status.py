"""Whether the answers can be relied on: the last pass, the faults, the sources and channels."""

from dataclasses import dataclass
from typing import Literal

from service.context.view import View
from service.query.answers import MOST_ROWS, LastPass, check_limit, label_of, last_pass, local
from service.query.condition import ChannelDay, Verdict, condition_of
from service.query.wording import sentence
from service.sources.fixes import fault_of
from service.stages.alert.drafts import waiting_drafts
from service.store.sources import HEALTH, Health, health_id

_STATES = ("failing", "unread", "ok")


@dataclass(frozen=True)
class SourceState:
    source: str
    label: str
    groups: tuple[str, ...]
    state: Literal["failing", "unread", "ok"]
    last_success: str | None
    fault: str | None


@dataclass(frozen=True)
class WaitingDraft:
    name: str
    date: str


@dataclass(frozen=True)
class ServiceStatus:
    now: str
    state: Verdict
    last_pass: LastPass | None
    """The last that has ended."""
    last_outcome: str | None
    paused_since: str | None
    retention_days: float
    faults: tuple[str, ...]
    channels: tuple[ChannelDay, ...]
    drafts: tuple[WaitingDraft, ...]
    total_sources: int
    sources: tuple[SourceState, ...]


def status_of(view: View, limit: int = MOST_ROWS) -> ServiceStatus:
    """`limit` is for the sources, of which the failing come first. Raises `Invalid`."""
    check_limit(limit)
    now, ids = condition_of(view), {name: health_id(s) for name, s in view.sources.items()}
    healths = HEALTH.load(view.store, ids.values())
    sources = [_source(view, name, healths.get(key, Health())) for name, key in ids.items()]
    status = ServiceStatus(
        now=view.timestamp,
        state=now.verdict,
        last_pass=last_pass(view, now.last),
        last_outcome=now.last.status.value if now.last else None,
        paused_since=local(view, now.pause.since) if now.pause.is_on else None,
        retention_days=view.settings.store.retention_days,
        faults=tuple(sentence(view, fault) for fault in now.faults),
        channels=now.channels,
        drafts=tuple(WaitingDraft(draft.name, draft.date) for draft in waiting_drafts(view)),
        total_sources=len(sources),
        sources=tuple(sorted(sources, key=lambda source: _STATES.index(source.state))[:limit]),
    )
    return view.services.discreet(status)


def _source(view: View, name: str, health: Health) -> SourceState:
    return SourceState(
        source=name,
        label=label_of(view, name),
        groups=view.sources[name].group,
        state="failing" if health.failures else "ok" if health.last_success else "unread",
        last_success=local(view, health.last_success) if health.last_success else None,
        fault=sentence(view, fault_of(health.last_error)) if health.failures else None,
    )
