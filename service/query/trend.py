"""Some words over the retained days."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import compress
from math import ceil

from service.context.view import View
from service.editorial.terms import plain
from service.operator.catalogue import catalogue_of
from service.query.answers import (
    LastPass,
    check_limit,
    headline_of,
    label_of,
    last_pass,
    last_report,
    local,
    posted,
)
from service.query.passes import Passes, clipped, united
from service.query.rankings import Rankings
from service.query.words import Words
from service.store.events import EVENTS, Event, Mention
from service.store.reports import REPORT_INDEX

USUAL_ROWS = 100
_BARS = "▁▂▃▄▅▆▇█"
_NO_PASS = "·"


@dataclass(frozen=True)
class Stay:
    source: str
    label: str
    best_rank: int | None
    first_seen: str
    last_seen: str
    hours_listed: float


@dataclass(frozen=True)
class TrendEvent:
    event: str
    title: str
    url: str
    first_seen: str
    last_seen: str
    hours_listed: float
    best_rank: int | None
    first_on: tuple[str, ...]
    """The sources that had it in the pass which first saw it."""
    lists: tuple[Stay, ...]
    posted: bool


@dataclass(frozen=True)
class Day:
    date: str
    events: int
    hours_listed: float
    passes: int


@dataclass(frozen=True)
class Trend:
    query: str
    last_pass: LastPass | None
    total: int
    first_seen: str | None
    first_on: tuple[str, ...]
    sparkline: str
    days: tuple[Day, ...]
    events: tuple[TrendEvent, ...]


def trend_of(view: View, text: str, limit: int = USUAL_ROWS) -> Trend:
    """The latest to be seen first. The days count the events beyond `limit` too.

    A row is about its whole event, and the rest only about the titles that have the words.

    Raises `Invalid`.
    """
    check_limit(limit)
    words = Words.read(text)
    with catalogue_of(view) as catalogue:
        titles = dict(catalogue.facts(view, _titles))
    matches, past = words.among(titles), _Past(view)
    events = list(EVENTS.load(view.store, matches).values())
    events.sort(key=lambda event: (-past.last_seen(event.mentions), event.first_seen, event.id))
    cuts = {event.id: _cut_to(event, matches[event.id]) for event in events}
    told = posted(view, (event.id for event in events[:limit]))
    mentions = [mention for cut in cuts.values() for mention in cut.mentions]
    days = tuple(past.days(past.runs(cut.mentions) for cut in cuts.values()))
    trend = Trend(
        query=words.text,
        last_pass=last_pass(view, last_report(view)),
        total=len(events),
        first_seen=local(view, min(m.first_seen for m in mentions)) if mentions else None,
        first_on=_first_on(mentions),
        sparkline=_sparkline(days),
        days=days,
        events=tuple(past.row(e, headline_of(cuts[e.id]), e.id in told) for e in events[:limit]),
    )
    return view.services.discreet(trend)


class _Past:
    def __init__(self, view: View) -> None:
        self._view, self._rankings = view, Rankings(view)
        self.passes = Passes([at for _, at in view.store.members(REPORT_INDEX)])

    def runs(self, mentions: Iterable[Mention]) -> list[range]:
        """The passes at which any of them was listed."""
        stays = (stay for mention in mentions for stay in self._rankings.stays(mention))
        return united(self.passes.within(*stay) for stay in stays)

    def last_seen(self, mentions: Sequence[Mention]) -> float:
        runs = self.runs(mentions)
        last_listed = self.passes.starts[runs[-1][-1]] if runs else 0
        return max(last_listed, *(mention.first_seen for mention in mentions))

    def row(self, event: Event, lead: Mention, is_posted: bool) -> TrendEvent:
        by_source = defaultdict[str, list[Mention]](list)
        for mention in sorted(event.mentions, key=lambda mention: mention.first_seen):
            by_source[mention.source].append(mention)
        whole = self._stay(event.mentions)
        return TrendEvent(
            event=event.id,
            title=lead.title,
            url=lead.url,
            first_seen=whole.first_seen,
            last_seen=whole.last_seen,
            hours_listed=whole.hours_listed,
            best_rank=whole.best_rank,
            first_on=_first_on(event.mentions),
            lists=tuple(map(self._stay, by_source.values())),
            posted=is_posted,
        )

    def days(self, runs_by_event: Iterable[Sequence[range]]) -> Iterator[Day]:
        days = dict(self._calendar())
        dates, firsts = list(days), [passes.start for passes in days.values()]
        events, hours = Counter[str](), defaultdict[str, float](float)
        for runs in filter(None, runs_by_event):
            span = slice(bisect_right(firsts, runs[0][0]) - 1, bisect_right(firsts, runs[-1][-1]))
            for date in dates[span]:
                if any(clipped(runs, days[date])):
                    events[date] += 1
                    hours[date] += self.passes.hours(runs, days[date])
        return (Day(date, events[date], round(hours[date], 1), len(days[date])) for date in days)

    def _calendar(self) -> Iterator[tuple[str, range]]:
        """Each day with its passes, from the first pass's day to today."""
        if not self.passes.starts:
            return
        first = datetime.fromtimestamp(self.passes.starts[0], self._view.settings.zone)
        start = first.replace(hour=0, minute=0, second=0, microsecond=0)
        while start.timestamp() <= max(self._view.now, first.timestamp()):
            end = start + timedelta(days=1)
            yield str(start.date()), self.passes.within(start.timestamp(), end.timestamp())
            start = end

    def _stay(self, mentions: Sequence[Mention]) -> Stay:
        view = self._view
        return Stay(
            source=mentions[0].source,
            label=label_of(view, mentions[0].source),
            best_rank=min(filter(None, (mention.peak for mention in mentions)), default=None),
            first_seen=local(view, min(mention.first_seen for mention in mentions)),
            last_seen=local(view, self.last_seen(mentions)),
            hours_listed=round(self.passes.hours(self.runs(m for m in mentions if m.ranks)), 1),
        )


def _cut_to(event: Event, kept: Sequence[bool]) -> Event:
    """To some of its titles. A running pass may have changed them since."""
    titles = set(compress(event.titles, kept))
    mentions = tuple(mention for mention in event.mentions if mention.title in titles)
    return replace(event, mentions=mentions or event.mentions)


def _first_on(mentions: Sequence[Mention]) -> tuple[str, ...]:
    first = min((mention.first_seen for mention in mentions), default=0)
    return tuple(dict.fromkeys(m.source for m in mentions if m.first_seen == first))


def _sparkline(days: Sequence[Day]) -> str:
    """Only a day with no event gets the lowest bar."""
    most = max((day.events for day in days), default=0) or 1
    steps = len(_BARS) - 1
    return "".join(_BARS[ceil(steps * d.events / most)] if d.passes else _NO_PASS for d in days)


def _titles(_: View, event: Event) -> str:
    return "\n".join(map(plain, event.titles))
