"""Which day's digest to begin, and over what time, given when passes really ran."""

from dataclasses import dataclass, replace
from datetime import date, timedelta

from service.config.digests import DigestSettings
from service.config.settings import DAY_SECONDS
from service.context.run import Pass
from service.stages.digest.candidates import gather
from service.stages.digest.schedule import last_due, window
from service.store.digests import EDITIONS, Edition, edition_id
from service.store.table import Table

_DAY = timedelta(days=1)
_SLEEP_SECONDS = 12 * 3600
# This close to the next one, a missed digest becomes a part of it.
_FOLDED_WITHIN_SECONDS = 4 * 3600


@dataclass(frozen=True)
class _Passes:
    first: float
    last: float
    slept_at: float = 0
    woke_at: float = 0


_PASSES = Table("passes", _Passes)


def note_pass(run: Pass) -> None:
    passes = _passes(run)
    if run.now - passes.last > _SLEEP_SECONDS:
        passes = replace(passes, slept_at=passes.last, woke_at=run.now)
    run.commit([_PASSES.put("span", replace(passes, last=run.now), run.settings.retention_seconds)])


def owed_day(run: Pass, digest: DigestSettings) -> date | None:
    """Of the days that were missed only the last is owed, and a new store owes none."""
    day, zone = last_due(digest, run.local_time), run.settings.zone
    (_, due), (_, next_due) = window(digest, day, zone), window(digest, day + _DAY, zone)
    return day if _passes(run).first < due and next_due - run.now > _FOLDED_WITHIN_SECONDS else None


def day_to_show(run: Pass, digest: DigestSettings) -> date:
    """Today, or the next day if today's window has closed empty, as it has on a first day."""
    today = run.local_time.date()
    if last_due(digest, run.local_time) < today:
        return today
    edition = EDITIONS.get(run.store, edition_id(digest.name, today)) or begin(run, digest, today)
    return today if edition.items else today + _DAY


def begin(run: Pass, digest: DigestSettings, day: date, is_due: bool = False) -> Edition:
    """Over its window, stretched to what no digest would cover otherwise."""
    same, before = (EDITIONS.get(run.store, edition_id(digest.name, d)) for d in (day, day - _DAY))
    start, end = window(digest, day, run.settings.zone)
    if same:
        return gather(run, digest, day, same.start, max(same.end, min(end, run.now)))
    passes, length = _passes(run), end - start
    if before and digest.window_hours * 3600 >= DAY_SECONDS:
        start = min(start, before.end)  # that one may have been asked for early
    if (
        is_due
        and passes.slept_at < start < passes.woke_at
        and not (before and before.end >= passes.woke_at)
    ):
        start = passes.slept_at - length
    # What the pass that makes it has just read belongs in it, or a daily cron would lag a day.
    return gather(run, digest, day, start, run.now if is_due else min(end, run.now))


def _passes(run: Pass) -> _Passes:
    passes = _PASSES.get(run.store, "span") or _Passes(run.now, run.now)
    return replace(passes, first=min(passes.first, run.now))  # the clock may have been ahead
