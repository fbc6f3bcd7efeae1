"""Spans as Telegram HTML, split into parts that Telegram accepts."""

import html
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, pairwise

from channels.layout import ENTRY_MARK
from channels.outline import Span

MAX_UNITS = 4096
# Telegram's limits, less room for a part's number. The last two are undocumented.
_ROOM_UNITS = MAX_UNITS - 16
_ROOM_BYTES = 32_000
_ROOM_ENTITIES = 95
_ROOM_LINK_BYTES = 8000
# Short enough for any part, even if every character takes two units.
_PIECE = re.compile(
    r"(?s).{1,1000}\Z|.{1,999}\n|.{1,999}[。！？ ]"
    r"|.{1,1000}(?<!\u200d)(?![\u200d\ufe0f\U0001f3fb-\U0001f3ff])"  # not inside a joined emoji
    r"|.{1,1000}"
)
# Telegram turns addresses and @names into links by itself, except in code. Hashtags and
# /commands lead nowhere outside the chat, so they are left alone.
_LINKABLE = re.compile(
    r"((?<![\w.+-])[\w.+-]*(?:://|@\w|(?<![\s.])\.[a-z]{2}|\d(?:\.\d+){3})(?:[!-~]*[\w/])?)",
    re.ASCII | re.IGNORECASE,
)


def to_parts(spans: list[Span]) -> list[str]:
    parts: list[list[Span]] = [[]]
    for piece in _pieces(spans):
        if parts[-1] and not _fits([*parts[-1], piece]):
            parts.append(_unfinished_entry(parts[-1], piece))
        parts[-1].append(piece)
    texts = [_markup(part) for part in parts]
    if len(texts) == 1:
        return texts
    return [f"({number}/{len(texts)})\n{text}" for number, text in enumerate(texts, 1)]


def with_preview(part: str, url: str) -> str:
    """In a tag of our own, which is never sent, and which no escaped text can forge."""
    return f'<preview href="{html.escape(url)}">{part}' if url else part


def split_preview(part: str) -> tuple[str, str]:
    """The address to preview, if any, and Telegram's HTML."""
    tag = re.match(r'<preview href="([^"]*)">', part)
    return (html.unescape(tag[1]), part[tag.end() :]) if tag else ("", part)


def to_plain(part: str) -> str:
    """A part without its markup; the links are spelled out if they fit."""
    part = re.sub(r"<code>([^<]*)</code>", lambda code: _unlinkable(code[1]), part)
    linked = re.sub(r'<a href="([^"]*)">([^<]*)</a>', r"\2 (\1)", part)
    long, short = to_shown(linked), to_shown(part)
    return long if _units(long) <= MAX_UNITS else short


def to_shown(part: str) -> str:
    """The text that a reader sees."""
    return html.unescape(re.sub(r"<[^>]*>", "", part))


def _unlinkable(text: str) -> str:
    """With no markup to stop Telegram's linking, an invisible word joiner does."""
    return re.sub(r"[.@:]", "\\g<0>\u2060", text)


def _unfinished_entry(part: list[Span], following: Span) -> list[Span]:
    """Takes a digest's last entry off a full part, so that its text stays with its headline."""
    start = max((at for at, span in enumerate(part) if span == Span(ENTRY_MARK)), default=0)
    if start < 2 or not _fits([*part[start:], following]):
        return []
    entry, part[start:] = part[start:], []
    return entry


def _pieces(spans: list[Span]) -> Iterator[Span]:
    # Telegram reads through bold, so an @name may lie across spans.
    shown = "".join("\n" * len(span.text) if span.url else span.text for span in spans)
    edges = [edge for linkable in _LINKABLE.finditer(shown) for edge in linkable.span()]
    starts = accumulate((len(span.text) for span in spans), initial=0)
    for span, (start, end) in zip(spans, pairwise(starts), strict=True):
        first = bisect_right(edges, start)
        cuts = (start, *edges[first : bisect_left(edges, end)], end)
        for place, (since, until) in enumerate(pairwise(cuts), first):
            for text in _PIECE.findall(span.text[since - start : until - start]):
                yield replace(span, text=text, literal=place % 2 == 1)


def _fits(spans: list[Span]) -> bool:
    return (
        sum(_units(_unlinkable(s.text) if s.literal else s.text) for s in spans) <= _ROOM_UNITS
        and sum(s.bold + s.folded + s.literal + bool(s.url) for s in spans) <= _ROOM_ENTITIES
        and sum(len(span.url.encode()) for span in spans) <= _ROOM_LINK_BYTES
        and len(_markup(spans).encode()) <= _ROOM_BYTES
    )


def _markup(spans: list[Span]) -> str:
    # Pieces of one quotation join up again.
    return "".join(map(_tagged, spans)).replace("</blockquote><blockquote expandable>", "")


def _tagged(span: Span) -> str:
    text = html.escape(span.text, quote=False)
    if span.url:
        return f'<a href="{html.escape(span.url)}">{text}</a>'
    if span.literal:
        text = f"<code>{text}</code>"
    if span.folded:
        return f"<blockquote expandable>{text}</blockquote>"
    return f"<b>{text}</b>" if span.bold else text


def _units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2
