"""A message as the blocks of a document, which HTML and Markdown then mark up."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal
from urllib.parse import quote

from channels.layout import (
    FOLLOWS,
    NO_BACKGROUND,
    PARTIAL,
    WHY,
    Span,
    listed,
    one_line,
    printable,
)
from channels.message import Link, Message

Role = Literal["heading", "subheading", "text", "quote", "point", "note"]


@dataclass(frozen=True)
class Block:
    role: Role
    spans: tuple[Span, ...]
    """On one line, and linking only to the web."""


def outline(message: Message) -> list[Block]:
    """Everything below the headline."""
    body = _digest(message) if message.kind == "digest" else _post(message)
    blocks = [
        _block("note", message.follows and FOLLOWS[message.language] + message.follows),
        *body,
        _links(message.sources, "📎 "),
        _block("note", listed(message)),
    ]
    return [block for block in blocks if any(span.text for span in block.spans)]


def web_url(url: str) -> str:
    """With nothing in it that could end a link early; "" unless it is http or https."""
    url = printable(url).strip()
    if not re.match(r"https?://[^/\s]", url, re.IGNORECASE | re.ASCII):
        return ""
    return re.sub(r'[\s<>"\\`]', lambda mark: quote(mark[0]), url)


def _post(message: Message) -> Iterator[Block]:
    language = message.language
    yield _block("text", message.summary)
    yield _block("quote", message.quote and f"“{message.quote}” — {message.quoted_from}")
    yield _block("text", NO_BACKGROUND[language] * message.no_background)
    yield _block("text", message.why and WHY[language] + message.why)
    yield from (_block("point", point) for point in message.points)


def _digest(message: Message) -> Iterator[Block]:
    yield from (_block("point", point) for point in message.points)
    for section in message.sections:
        yield _block("heading", section.title)
        for entry in section.entries:
            role: Role = "subheading" if section.title else "heading"
            yield _block(role, entry.headline, entry.post_url)
            if entry.is_quoted and entry.text:
                yield _block("quote", f"“{entry.text}”")
            else:
                yield _block("text", entry.text)
            yield _links(entry.sources)
    yield _block("note", PARTIAL[message.language] * message.is_partial)


def _block(role: Role, text: str, url: str = "") -> Block:
    return Block(role, (Span(one_line(text), url=web_url(url)),))


def _links(links: Sequence[Link], lead: str = "") -> Block:
    spans: list[Span] = []
    for link in links:
        label = one_line(link.label) or web_url(link.url)
        spans += [Span(" · " if spans else lead), Span(label, url=web_url(link.url))]
    return Block("note", tuple(span for span in spans if span.text))
