"""What is listed now."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import inf
from typing import Literal, get_args

from scrapers.text import one_line
from service.common.reasons import Invalid, Text, at_key, known, phrase, worded
from service.config.fields import one_of
from service.config.lists import names_in
from service.config.sources import SourceSettings
from service.context.view import View
from service.editorial.lexicon import CATEGORIES
from service.events.worth import worth_of
from service.query.answers import (
    MOST_ROWS,
    LastPass,
    check_limit,
    headline_of,
    label_of,
    last_pass,
    last_report,
    local,
    posted,
)
from service.query.listed import listed_events
from service.query.rankings import CURRENT_SECONDS, Rankings
from service.query.words import MOST_CHARACTERS
from service.stages.select.score import place_value
from service.store.events import Event, Mention

Direction = Literal["new", "rising", "falling", "steady"]
DIRECTIONS: tuple[Direction, ...] = get_args(Direction)

_DIRECTION_TEMPLATES = {
    "new": "★ new",
    "rising": "↑ rising",
    "falling": "↓ falling",
    "steady": "→ steady",
}
# Just under an hour, so that hourly passes are compared with the one before.
_LOOK_BACK_SECONDS = 55 * 60
# About one place within the first dozen of a single list. Lower rows jostle all day.
_LEAST_CHANGE = 1.04


@dataclass(frozen=True)
class Place:
    source: str
    label: str
    rank: int | None
    earlier_rank: int | None
    title: str
    url: str


@dataclass(frozen=True)
class HotEvent:
    event: str
    title: str
    url: str
    lists: tuple[Place, ...]
    left: tuple[str, ...]
    """The sources that had it at the time which `direction` compares with, and no longer do."""
    category: str | None
    value: float | None
    heat: float
    first_seen: str
    direction: Direction
    posted: bool
    read_at: str


@dataclass(frozen=True)
class Hot:
    last_pass: LastPass | None
    unread: tuple[str, ...]
    """The sources that are left out, as no recent pass could read them."""
    total: int
    events: tuple[HotEvent, ...]


@dataclass(frozen=True)
class _Listed:
    event: Event
    now: Mapping[str, Mention]
    """By source, the best of its items there."""
    ranks: Mapping[str, int | None]
    earlier_ranks: Mapping[str, int | None]
    heat: float
    direction: Direction
    read_at: float


def hot_now(
    view: View, source: str = "", category: str = "", direction: str = "", limit: int = MOST_ROWS
) -> Hot:
    """The hottest first, on the lists that were asked for. Raises `Invalid`."""
    check_limit(limit)
    category = _chosen("category", category, {name: known(name) for name in CATEGORIES})
    direction = _chosen("direction", direction, {name: arrow(name) for name in DIRECTIONS})
    asked, rankings = _sources(view, source), Rankings(view)
    last = last_report(view)
    started = last.started if last else 0
    current = {
        name: own
        for name, own in view.sources.items()
        if (at := rankings.read_at(name)) and started - at <= _patience(own)
    }
    shown = {name: own for name, own in asked.items() if name in current}
    found = (_listed(e, rankings, current) for e in listed_events(view, rankings, shown.values()))
    rows = [
        row
        for row in found
        if row and not shown.keys().isdisjoint(row.ranks)
        if direction in ("", row.direction) and category in ("", category and _category(view, row))
    ]
    order = shown if source.strip() else current
    rows.sort(key=lambda row: (-_heat(row.ranks, order), -row.event.first_seen, row.event.id))
    told = posted(view, (row.event.id for row in rows[:limit]))
    hot = Hot(
        last_pass=last_pass(view, last),
        unread=tuple(name for name in asked if started and name not in current),
        total=len(rows),
        events=tuple(_row(view, row, row.event.id in told) for row in rows[:limit]),
    )
    return view.services.discreet(hot)


def arrow(direction: Direction) -> Text:
    return phrase(_DIRECTION_TEMPLATES[direction])


def left_out(view: View, hot: Hot) -> Text:
    template = "Left out, as no recent pass could read them: {names:, }."
    names = tuple(label_of(view, name) for name in hot.unread)
    return phrase(template, names=names) if names else ""


def _patience(source: SourceSettings) -> float:
    return CURRENT_SECONDS + source.min_interval_seconds


def _chosen(key: str, word: str, labels: Mapping[str, Text]) -> str:
    """By its name, or by the Chinese that a table shows for it."""
    meant = {worded(label, "zh").split()[-1]: name for name, label in labels.items()}
    word = one_line(word[:MOST_CHARACTERS])
    try:
        return word and one_of(labels)(meant.get(word, word))
    except Invalid as error:
        raise Invalid("{cause}", cause=at_key(key, error)) from None


def _sources(view: View, text: str) -> dict[str, SourceSettings]:
    """A feed keeps its old entries, so it counts only if it is named or there are no lists."""
    own = view.settings.source_names
    if not (names := names_in(one_line(text[:MOST_CHARACTERS]), own)):
        lists = {n: s for n, s in view.sources.items() if not s.scraper.subscription}
        return lists or view.sources
    # People go by what the posts show.
    meant = {word.casefold(): n for n in view.sources for word in (label_of(view, n), n)}
    names = [name if name in own else meant.get(name.casefold(), name) for name in names]
    if complaint := own.complaint(names):
        raise Invalid("{cause}", cause=at_key("source", complaint))
    return own.sources(names)


def _listed(
    event: Event, rankings: Rankings, current: Mapping[str, SourceSettings]
) -> _Listed | None:
    items = defaultdict[str, list[Mention]](list)
    for mention in (mention for mention in event.mentions if mention.source in current):
        items[mention.source].append(mention)
    now: dict[str, Mention] = {}
    for mention in sorted(event.mentions, key=lambda m: (m.rank or inf, -m.first_seen)):
        if mention.source in current and rankings.is_listed(mention):
            now.setdefault(mention.source, mention)
    if not now:
        return None
    read_at = max(map(rankings.read_at, now))
    then = max(read_at - _LOOK_BACK_SECONDS, event.first_seen)
    ranks = {name: m.rank if rankings.listing(name).ranked_at else None for name, m in now.items()}
    earlier: dict[str, int | None] = {}
    for name, own in items.items():
        if ranks.get(name, 1) and (rank := rankings.rank_at(own, then)):
            earlier[name] = rank
        elif name in ranks and not ranks[name] and own[0].first_seen <= then:
            earlier[name] = None
    heat = _heat(ranks, current)
    direction = "new" if event.first_seen >= read_at else _direction(_heat(earlier, current), heat)
    return _Listed(event, now, ranks, earlier, heat, direction, read_at)


def _heat(ranks: Mapping[str, int | None], sources: Mapping[str, SourceSettings]) -> float:
    """As in a score, but by these ranks and not the best ever."""
    by_site = defaultdict[str, float](float)
    for source in (sources[name] for name in ranks if name in sources):
        value = source.weighs * place_value(ranks[source.name])
        by_site[source.site] = max(by_site[source.site], value)
    return sum(by_site.values())


def _direction(before: float, now: float) -> Direction:
    if now > before * _LEAST_CHANGE:
        return "rising"
    return "falling" if before > now * _LEAST_CHANGE else "steady"


def _category(view: View, row: _Listed) -> str | None:
    return found.name if (found := view.category(row.event)) else None


def _row(view: View, row: _Listed, is_posted: bool) -> HotEvent:
    lead, worth = headline_of(row.event), worth_of(row.event, view.sources)
    return HotEvent(
        event=row.event.id,
        title=lead.title,
        url=lead.url,
        lists=tuple(_places(view, row)),
        left=tuple(name for name in row.earlier_ranks if name not in row.ranks),
        category=_category(view, row),
        value=round(worth.value, 1) if worth else None,
        heat=round(row.heat, 2),
        first_seen=local(view, row.event.first_seen),
        direction=row.direction,
        posted=is_posted,
        read_at=local(view, row.read_at),
    )


def _places(view: View, row: _Listed) -> Sequence[Place]:
    is_new = row.direction == "new"
    return [
        Place(
            source=name,
            label=label_of(view, name),
            rank=row.ranks[name],
            earlier_rank=None if is_new else row.earlier_ranks.get(name),
            title=mention.title,
            url=mention.url,
        )
        for name, mention in row.now.items()
    ]
