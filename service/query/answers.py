"""What all answers share. Each is a dataclass of plain values, with times in ISO 8601."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from service.common.reasons import Invalid, Reason, phrase
from service.context.view import View
from service.events.headline import best_headline
from service.store.events import Event, Mention
from service.store.outbox import State, work_for
from service.store.reports import REPORT_INDEX, REPORTS, Report, Status

MOST_ROWS = 1000
_PASSES_READ = 5


@dataclass(frozen=True)
class LastPass:
    at: str
    age_seconds: int


def last_report(view: View) -> Report | None:
    """Of the last pass that has ended, as a running one may have read nothing yet."""
    latest = view.store.members(REPORT_INDEX)[::-1][:_PASSES_READ]
    reports = REPORTS.load(view.store, (pass_id for pass_id, _ in latest)).values()
    return next((report for report in reports if report.status != Status.RUNNING), None)


def last_pass(view: View, last: Report | None) -> LastPass | None:
    if not last:
        return None
    return LastPass(local(view, last.started), max(0, int(view.now - last.started)))


def age_of(last: LastPass | None) -> Reason:
    if not last:
        return phrase("No pass is on record. Start one with `hotbrief run`.")
    minutes, at = last.age_seconds // 60, short(last.at)
    if minutes < 120:
        return phrase("The last pass was {n} min ago, at {at}.", n=minutes, at=at)
    return phrase("The last pass was {n} hours ago, at {at}.", n=minutes // 60, at=at)


def local(view: View, moment: float) -> str:
    return datetime.fromtimestamp(moment, view.settings.zone).isoformat(timespec="seconds")


def short(time: str) -> str:
    """As in 03-04 20:00."""
    return time[5:16].replace("T", " ")


def check_limit(limit: int) -> None:
    if not 1 <= limit <= MOST_ROWS:
        raise Invalid("limit: give a number from 1 to {n}", n=MOST_ROWS)


def label_of(view: View, source: str) -> str:
    known = view.sources.get(source)
    return known.label_in(view.settings.language) if known else source


def headline_of(event: Event) -> Mention:
    title = best_headline(event)
    return next(mention for mention in event.mentions if mention.title == title)


def posted(view: View, ids: Iterable[str]) -> set[str]:
    """Those of the events that a channel has a post of."""
    works = work_for(view.store, [channel.name for channel in view.settings.channels], list(ids))
    sent = (State.SENT, State.STALE)
    return {work.event for work in works.values() if work.state in sent}
