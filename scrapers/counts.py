"""The votes, comments and views that a feed gives for an entry."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from scrapers.boilerplate import counts_in
from scrapers.item import Item
from scrapers.rows import dig, heat
from scrapers.text import Paragraph

_POINTS = ("points", "score", "votes")
_HEAT = ("comments", "replies", "views")


def points_of(entry: Mapping[str, Any]) -> int | None:
    """Of feedparser's entry. YouTube gives its likes as a rating's count."""
    return heat(dig(entry.get("media_starrating"), "count"))


def heat_of(entry: Mapping[str, Any]) -> int | None:
    """Of feedparser's entry."""
    figures = (
        dig(entry.get("media_statistics"), "views"),
        entry.get("slash_comments"),
        entry.get("thr_total"),
        *(link.get("thr:count") for link in entry.get("links", ())),
    )
    return next((n for figure in figures if figure and (n := heat(figure)) is not None), None)


def with_counts(item: Item, text: Sequence[Paragraph]) -> Item:
    """Those that stand in its text, as `Points: 17` does."""
    if not (counts := counts_in(text)):
        return item
    return replace(
        item,
        points=next((heat(counts[name]) for name in _POINTS if name in counts), item.points),
        heat=next((heat(counts[name]) for name in _HEAT if name in counts), item.heat),
    )
