"""How an item is shown: as an entry with its sources, and as a key point."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from channels.message import Entry, Link
from channels.outline import LATEST
from prompts.digest import POINT_LENGTH, POINTS
from scrapers.text import one_line
from service.common.titles import is_bare
from service.grounding.text import is_chinese
from service.search.prose import quotation
from service.store.digests import DigestItem

_LINKS_SHOWN = 2
_QUOTE_LENGTH = 120
# In letters, a headline takes about this many times its length in Chinese.
_LETTERS_PER_CHARACTER = 3
_ASIDE = {"zh": "（{}）", "en": " ({})"}
# A version, a date or an issue's number, which does not say of what.
_WORDLESS = re.compile(r"(?i)(?:version|release|alpha|beta|rc|[\W\d_abv第期版本年月日])+")


def plain_entry(item: DigestItem) -> Entry:
    """With no model: its stored brief, else its best snippet, else the headline and its link."""
    if item.summary:
        return entry_for(item, item.summary, item.cited)
    if found := quotation(item.evidence, item.titles, _QUOTE_LENGTH):
        place, quote = found
        return replace(entry_for(item, quote, (place + 1,)), is_quoted=True)
    return entry_for(item, "", ())


def entry_for(item: DigestItem, text: str, cited: Sequence[int]) -> Entry:
    """It links what the text cites, then the item itself, then wherever else that is listed."""
    links = (Link(item.evidence[n - 1].site, item.evidence[n - 1].url) for n in cited)
    sources = list(dict.fromkeys(links))[:_LINKS_SHOWN]
    if not sources or item.link.url not in ("", *(link.url for link in sources)):
        sources.append(item.link)
    title = item.titles[0]
    return Entry(
        headline=f"{item.link.label} {title}" if _WORDLESS.fullmatch(title) else title,
        text=one_line(text),
        sources=tuple(sources),
        other_sources=tuple(_others(item.listed, [*sources, item.link])),
        latest=item.latest,
    )


def key_points(
    items: Sequence[DigestItem], written: Mapping[str, str], language: str
) -> tuple[str, ...]:
    """The model's, filled up with the best headlines while those are under half of all."""
    count = min(POINTS, max(len(written), (len(items) - 1) // 2))
    points = {**written, **{i.event: _short_headline(i) for i in items if i.event not in written}}
    # Any development may overturn the news, and many readers stop at the points.
    latest = {item.event: item.latest for item in items}
    return tuple(_with_latest(text, latest[e], language) for e, text in points.items())[:count]


def _with_latest(text: str, latest: Link | None, language: str) -> str:
    if not latest:
        return text
    return text.rstrip("。.") + _ASIDE[language].format(LATEST[language] + one_line(latest.label))


def _others(listed: Sequence[Link], shown: Sequence[Link]) -> Iterator[Link]:
    names, urls = {link.label for link in shown}, {link.url for link in shown if link.url}
    for link in listed:
        if link.label not in names and link.url not in urls:
            yield link
        names.add(link.label)


def _short_headline(item: DigestItem) -> str:
    def room(title: str) -> int:
        return POINT_LENGTH * (1 if is_chinese(title) else _LETTERS_PER_CHARACTER)

    title = min(item.titles, key=lambda title: len(title) > room(title))
    # Unlike an entry, a point has no source beside it.
    joint = " " if _WORDLESS.fullmatch(title) else " · "
    return f"{item.link.label}{joint}" * is_bare(title) + one_line(title, room(title))
