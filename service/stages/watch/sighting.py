"""Finds the watched words in what was read, and makes each new title pending work."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import inf

from channels.message import Entry, Link, Section
from scrapers.item import Item
from service.common.paging import pages
from service.common.reasons import Reason
from service.common.titles import normalise
from service.config.channels import ChannelSettings
from service.config.settings import DAY_SECONDS
from service.context.jobs import job_for_hit
from service.context.run import Pass
from service.editorial.keywords import Screen
from service.editorial.marks import marks_in
from service.editorial.terms import quoted
from service.stages.merge.intake import age_reason
from service.stages.novelty.keys import row_keys
from service.stages.novelty.sightings import NEWS_HOURS
from service.stages.scrape.stage import Reading
from service.stages.select.screening import allowance_in, tell_of_patterns
from service.stages.watch.message import watch_message
from service.store.events import Mention
from service.store.ledger import Decision
from service.store.outbox import WATCH_PREFIX, Hit, Work, work_id
from service.store.protocol import Delete, Write
from service.store.sources import SOURCE_SECONDS
from service.store.table import Table, fingerprint

# After a month away, 某股涨停 is news again. A feed that stands still is not read, so needs longer.
_ROW_SECONDS = 30 * DAY_SECONDS
_TITLES_PER_COMMIT = 1000
_WATCHED = Table("watched", float)
"""By channel and title: when the record was last given its full time."""
_OLD = "+old"
"""Ends the id of a title that was left out for its age, and that a list may still bring."""


@dataclass(frozen=True)
class _Row:
    reading: Reading
    item: Item
    group: str


def note_hits(run: Pass, readings: Sequence[Reading]) -> None:
    """Before the readings are recorded, after which a feed that stays the same is not read."""
    for channel in (channel for channel in run.settings.channels if channel.watches.groups):
        screen = Screen(channel.watches, allowance_in(run, until_stopped=True))
        titles = _matching(screen, [r for r in readings if channel.reads(r.source.name)])
        if not run.stop.is_set():
            tell_of_patterns(run, f"watches of channel {channel.name}", [screen])
        for page in pages(list(titles), _TITLES_PER_COMMIT):
            _record(run, channel, {key: titles[key] for key in page})


def forgetting(run: Pass, work: Work) -> Write:
    """So that its title is new again."""
    return Delete(_WATCHED.key(_id(run, work.channel, work.event.removeprefix(WATCH_PREFIX))))


def _id(run: Pass, channel: str, key: str) -> str:
    return f"{run.first_channel_names.get(channel, channel)}:{key}"


def _matching(screen: Screen, readings: Sequence[Reading]) -> dict[str, list[_Row]]:
    """By the key of their title, the best rank first."""
    titles = defaultdict(list)
    rows = ((reading, item) for reading in readings for item in reading.items or () if item.title)
    for reading, item in sorted(rows, key=lambda row: row[1].rank or inf):
        if group := screen.judge([item.title]).group:
            titles[fingerprint(normalise(item.title))].append(_Row(reading, item, group))
    return titles


def _record(run: Pass, channel: ChannelSettings, titles: dict[str, list[_Row]]) -> None:
    ids = (_id(run, channel.name, key) + end for key in titles for end in ("", _OLD))
    known = _WATCHED.load(run.store, ids)
    writes: list[Write] = []
    decisions: list[Decision] = []
    for key, rows in titles.items():
        if (record := _id(run, channel.name, key)) not in known:
            work, was_old = _work(run, channel, key, rows), record + _OLD in known
            if reason := _too_old(rows, run.now, was_old):
                record, event = record + _OLD, job_for_hit(channel, work).event
                decisions += [run.decision(channel.name, event, "expired", reason)] * (not was_old)
            else:
                writes += run.saving(work)
        if not 0 <= run.now - known.get(record, -inf) < DAY_SECONDS:
            is_entry = any(row.reading.source.scraper.subscription for row in rows)
            seconds = SOURCE_SECONDS if is_entry else _ROW_SECONDS
            writes.append(_WATCHED.put(record, run.now, seconds))
    if writes:
        run.commit(writes, decisions)


def _too_old(rows: Sequence[_Row], now: float, was_old: bool) -> Reason | None:
    """As for posts, so that a feed which brings back its archive floods no one."""
    ages = []
    for row in rows:
        reading, published = row.reading, row.item.published
        is_known = was_old or not reading.has_new_watches
        is_known_feed = reading.source.scraper.subscription and is_known
        limit = reading.source.max_age_hours or (NEWS_HOURS if is_known_feed else inf)
        ages.append((now - published.timestamp()) / 3600 if published else 0)
        if ages[-1] <= limit:
            return None
    return age_reason(min(ages))


def _work(run: Pass, channel: ChannelSettings, key: str, rows: Sequence[_Row]) -> Work:
    title, language = rows[0].item.title, channel.language or run.settings.language
    place, group = channel.watch_groups[rows[0].group]
    mentions = tuple(_mentions(rows, run.now))
    links = (Link(run.settings.source_label(m.source, language), m.url, m.rank) for m in mentions)
    entry = Entry(headline=title, marks=marks_in(title, group), sources=tuple(links))
    message = watch_message([Section(quoted(group.name), (entry,))], language)
    return Work(
        channel=channel.name,
        event=WATCH_PREFIX + key,
        since=run.now,
        headline=title,
        place=place,
        hit=Hit(group=group.name, mentions=mentions),
        message=replace(message, id=work_id(channel.name, WATCH_PREFIX + key)),
    )


def _mentions(rows: Sequence[_Row], now: float) -> Iterator[Mention]:
    """One for each source."""
    best: dict[str, Item] = {}
    for row in rows:
        best.setdefault(row.reading.source.name, row.item)
    for source, item in best.items():
        yield Mention(
            source=source,
            title=item.title,
            url=item.url,
            keys=row_keys([item])[0],
            first_seen=now,
            ranks=((now, item.rank),) if item.rank else (),
            category=item.category,
        )
