"""Messages as RSS, Atom and JSON Feed. The same entries always give the same bytes."""

import json
import re
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from channels.html import to_html
from channels.message import Message

_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_NEVER = datetime(2000, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class FeedEntry:
    key: str
    at: datetime
    message: Message

    @property
    def link(self) -> str | None:
        return next((source.url for source in self.message.sources), None)


@dataclass(frozen=True)
class Feed:
    key: str
    title: str
    language: str
    url: str
    """Without the key."""
    entries: Sequence[FeedEntry]


def _rss(feed: Feed) -> bytes:
    generator = _generator(feed)
    for item in generator.entry():
        # RSS cannot say that a title is text, so readers take any tag in it for markup.
        item.title(re.sub(r"<(?=[\w/!])", "＜", item.title()))
    return bytes(generator.rss_str())


def _atom(feed: Feed) -> bytes:
    return bytes(_generator(feed).atom_str())


def _json(feed: Feed) -> bytes:
    items = [
        {
            "id": _urn(entry.key),
            "title": entry.message.headline,
            "content_html": to_html(entry.message),
            "date_published": entry.at.isoformat(timespec="seconds"),
            **({"url": entry.link} if entry.link else {}),
        }
        for entry in feed.entries
    ]
    head = {
        "version": "https://jsonfeed.org/version/1.1",
        "title": feed.title,
        "language": feed.language,
    }
    return json.dumps({**head, "items": items}, ensure_ascii=False).encode()


def _generator(feed: Feed) -> Any:
    from feedgen.feed import FeedGenerator

    generator = FeedGenerator()
    generator.id(_urn(feed.key))
    generator.title(feed.title)
    generator.description(feed.title)
    generator.author(name="hotbrief")
    generator.language(feed.language)
    generator.link(href=feed.url, rel="alternate")
    generator.updated(
        max((entry.at for entry in feed.entries), default=_NEVER).replace(microsecond=0)
    )
    for entry in feed.entries:
        item, at = generator.add_entry(order="append"), entry.at.replace(microsecond=0)
        item.id(_urn(entry.key))
        item.title(_NOT_IN_XML.sub("", entry.message.headline))
        item.content(_NOT_IN_XML.sub("", to_html(entry.message)) or "<p></p>", type="html")
        item.published(at)
        item.updated(at)
        if entry.link:
            item.link(href=entry.link, rel="alternate")
    return generator


def _urn(key: str) -> str:
    return uuid.uuid5(uuid.NAMESPACE_URL, f"hotbrief:{key}").urn


FORMATS: dict[str, tuple[str, Callable[[Feed], bytes]]] = {
    "rss": ("application/rss+xml", _rss),
    "atom": ("application/atom+xml", _atom),
    "json": ("application/feed+json", _json),
}
