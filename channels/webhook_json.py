"""A message as a webhook's `data`. Spelled out, because other people's programs read it."""

from collections.abc import Iterable
from typing import Any

from channels.html import to_html
from channels.layout import as_text, lay_out
from channels.markdown import to_markdown
from channels.message import Entry, Link, Listing, Message, Section
from channels.outline import printable, web_url


def to_data(message: Message) -> Any:
    return _printable(
        {
            "headline": message.headline,
            "original_title": message.original_title,
            "language": message.language,
            "follows": message.follows,
            "summary": message.summary,
            "why": message.why,
            "points": list(message.points),
            "quote": message.quote,
            "quoted_from": message.quoted_from,
            "no_background": message.no_background,
            "sources": _links(message.sources),
            "listings": list(map(_listing, message.listings)),
            "tag": message.tag,
            "sections": list(map(_section, message.sections)),
            "is_partial": message.is_partial,
            **({"watched": message.watched} if message.watched else {}),
            **({"posts": list(map(_post, message.posts))} if message.posts else {}),
            "text": as_text(lay_out(message, can_reply=False)),
            "markdown": to_markdown(message),
            "html": to_html(message),
        }
    )


def _post(message: Message) -> dict[str, Any]:
    return {"type": message.kind, "data": to_data(message)}


def _listing(listing: Listing) -> dict[str, Any]:
    talk = {"points": listing.points, "discussion_url": web_url(listing.discussion_url)}
    return {"source": listing.source, "rank": listing.rank} | (
        talk if listing.discussion_url else {}
    )


def _section(section: Section) -> dict[str, Any]:
    overview = [{"text": one.text, "cites": list(one.cites)} for one in section.overview]
    return {
        "title": section.title,
        **({"overview": overview} if overview else {}),
        "entries": list(map(_entry, section.entries)),
    }


def _entry(entry: Entry) -> dict[str, Any]:
    return {
        **({"number": entry.number} if entry.number else {}),
        "headline": entry.headline,
        "text": entry.text,
        "is_quoted": entry.is_quoted,
        "sources": _links(entry.sources),
        "post_url": web_url(entry.post_url),
        **({"other_sources": _links(entry.other_sources)} if entry.other_sources else {}),
        **({"latest": _links([entry.latest])[0]} if entry.latest else {}),
    }


def _links(links: Iterable[Link]) -> list[dict[str, Any]]:
    return [
        {"label": link.label, "url": web_url(link.url)} | ({"rank": link.rank} if link.rank else {})
        for link in links
    ]


def _printable(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _printable(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(_printable, value))
    return printable(value) if isinstance(value, str) else value
