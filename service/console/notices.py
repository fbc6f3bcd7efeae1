"""What the front page tells the operator first: whatever waits for them, or is wrong."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from flask import url_for

from service.chat.rivals import current_rival
from service.common.reasons import Reason, Text, about
from service.config.settings import DAY_SECONDS
from service.console.sources import healths
from service.context.log import CONFIGURATION
from service.context.view import View
from service.pipeline.runner import Runner
from service.sources.fixes import fault_of
from service.stages.alert.drafts import waiting_drafts
from service.stages.alert.state import AlertState
from service.stages.alert.storage import stored_state
from service.stages.alert.subjects import is_configured
from service.store.pause import pause_in
from service.store.reports import REPORTS

_SOURCES_SHOWN = 3


@dataclass(frozen=True)
class Notice:
    text: Text
    """A reason's `fix` is shown under it, as the next step."""
    tone: Literal["bad", "warn"] = "bad"
    """A bad one is a fault, so the headline does not say that all is well."""
    since: float = 0
    link: str = ""
    last_seen: float = 0
    """Of a fault that no pass has tried since, and which may therefore be over."""
    button: str = ""
    """The route of a form that ends it, which is also its label's key."""


def notices(view: View, runner: Runner) -> Iterator[Notice]:
    """The most pressing first."""
    if (pause := pause_in(view.store)).is_on:
        text = Reason("paused", "readers get nothing until you resume; sources are still read")
        yield Notice(text, "warn", pause.since, button="resume")
    if bad_edit := view.services.bad_edit:
        yield Notice(bad_edit)
    yield from _faults(view)
    if view.settings.alerts.commands and (rival := current_rival(view.store)):
        yield Notice(rival)
    if needs_restart := view.services.needs_restart:
        yield Notice(needs_restart, "warn")
    yield from _drafts(view)


def _faults(view: View) -> Iterator[Notice]:
    state = stored_state(view.store)
    last = REPORTS.get(view.store, state.last_pass)
    for subject, incident in state.troubles.items():
        has_newer_record = subject == CONFIGURATION or subject.startswith("source ")
        if has_newer_record or not is_configured(view.settings, subject):
            continue
        fault = about(subject, incident.fault)
        if not last or incident.seen_at >= last.started:
            yield Notice(fault, since=incident.since)
        elif view.now - incident.seen_at < DAY_SECONDS:
            yield Notice(fault, "warn", last_seen=incident.seen_at)
    yield from _failing_sources(view, state)


def _failing_sources(view: View, state: AlertState) -> Iterator[Notice]:
    """By the records that the page of sources shows, so that the two agree."""
    failing = [(source, health) for source, health in healths(view) if health.failures]
    for source, health in failing[:_SOURCES_SHOWN]:
        incident = state.troubles.get(subject := f"source {source.name}")
        fault = about(subject, fault_of(health.last_error))
        yield Notice(fault, since=incident.since if incident else 0, link=url_for(".sources"))
    if rest := failing[_SOURCES_SHOWN:]:
        more = Reason("sources", "other sources that are failing: {n}", n=len(rest))
        yield Notice(more, link=url_for(".sources"))


def _drafts(view: View) -> Iterator[Notice]:
    for draft in waiting_drafts(view):
        title = draft.message.headline if draft.message else draft.name
        text = Reason("draft", "“{title}” awaits your approval", title=title)
        yield Notice(text, "warn", link=url_for(".digest", name=draft.name, date=draft.date))
