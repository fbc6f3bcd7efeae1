"""Writes each feed entry's text to the folders that keep it. The store never holds that text."""

import os
from collections.abc import Iterator, Mapping, Sequence, Set
from datetime import datetime
from pathlib import Path

from channels.markdown import as_markdown
from channels.outline import web_url
from scrapers.article import text_of
from scrapers.item import Item
from service.common.files import name_from, write_file
from service.common.reasons import Reason
from service.config.digests import DigestSettings
from service.context.folders import note_fault
from service.context.run import Pass
from service.stages.novelty.stage import Novelty
from service.stages.novelty.traits import traits_of
from service.stages.scrape.keeping import Keeper
from service.stages.scrape.stage import Reading
from service.store.entries import Known, Traits
from service.store.table import fingerprint

_SHARE_OF_PASS = 0.45
_LATE = Reason("out_of_time", "some feeds' articles wait for the next pass")


def keep_articles(run: Pass, readings: Sequence[Reading], novelty: Novelty) -> None:
    """Before the entries are marked as seen, so that a kill loses none."""
    if run.dry_run:
        return
    run.log.checks.update({_subject(d): "" for d in run.settings.digests if not d.keep_articles})
    entries = {changes.reading.source.name: changes.entries for changes in novelty.changes}
    owed = [
        (keeper, r.source.name, dict(_named(run, r, entries.get(r.source.name, {}), keeper)))
        for r in readings
        if r.items is not None
        for keeper in r.keepers
    ]
    doubted = {name for keeper, _, items in owed if keeper.is_behind for name in items}
    folders = {keeper.digest.folder for keeper, _, _ in owed if keeper.is_behind}
    found = {folder: _found_in(folder, doubted) for folder in folders}
    for keeper, source, items in owed:
        there = found.get(keeper.digest.folder, ())
        missing = {name: item for name, item in items.items() if name not in there}
        if writes := keeper.marking(is_behind=not _write(run, keeper.digest, source, missing)):
            run.commit(writes)


def _named(
    run: Pass, reading: Reading, entries: Mapping[Traits, Known | None], keeper: Keeper
) -> Iterator[tuple[str, Item]]:
    """The hash parts entries that share a title, and spoils any name that a system reserves."""
    feed = run.first_name(reading.source.name)
    for item in reading.items or ():
        if (traits := traits_of(item)) in entries and (keeper.is_behind or not entries[traits]):
            name = f"{name_from(item.title)}-{fingerprint(feed, *traits)[:10]}.md"
            yield name.lstrip("-"), item


def _found_in(folder: str, names: Set[str]) -> set[str]:
    """Under any day, since that of an undated entry is the day when it was written."""
    return {name for _, _, files in os.walk(folder) for name in files if name in names}


def _write(run: Pass, digest: DigestSettings, source: str, items: Mapping[str, Item]) -> bool:
    """Whether it wrote them all."""
    label = run.settings.source_label(source, digest.language or run.settings.language)
    for name, item in items.items():
        if not run.deadline(_SHARE_OF_PASS).remaining:
            run.log.problem(_LATE)
            return False
        moment = _moment(run, item)
        place = Path(f"{moment:%Y/%m/%d}", name)
        try:
            write_file(Path(digest.folder), place, _markdown(item, label, moment))
        except OSError as error:
            note_fault(run.log, _subject(digest), digest.folder, error)
            return False
        run.log.checks.setdefault(_subject(digest), "")
    return True


def _moment(run: Pass, item: Item) -> datetime:
    """A date that cannot be true counts as none."""
    published = item.published.timestamp() if item.published else 0
    moment = published if 0 < published < run.now else run.now
    return datetime.fromtimestamp(moment, run.settings.zone)


def _markdown(item: Item, source: str, moment: datetime) -> str:
    paragraphs = (text_of(item) or item.description).split("\n")
    link = web_url(item.url)
    blocks = (
        f"# {as_markdown(item.title)}",
        as_markdown(f"{source} · {moment:%Y-%m-%d %H:%M %z}"),
        link and f"<{link}>",
        *map(as_markdown, paragraphs),
    )
    return "\n\n".join(filter(None, blocks)) + "\n"


def _subject(digest: DigestSettings) -> str:
    return f"articles of digest {digest.name}"
