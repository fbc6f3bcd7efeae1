"""What a message says, and in what order. Chats flatten it, and documents mark it up."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Literal
from urllib.parse import quote

from channels.message import Entry, Link, Message, Section

Role = Literal["heading", "subheading", "text", "quote", "point", "note"]
_WHY = {"zh": "为何重要：", "en": "Why it matters: "}
_NO_BACKGROUND = {"zh": "未找到背景资料。", "en": "No background found."}
_ORIGINAL = {"zh": "原题：", "en": "Original title: "}
_FOLLOWS = {"zh": "前情：", "en": "Follows: "}
_WATCHED = {"zh": "关注词：", "en": "Watched: "}
LATEST = {"zh": "最新：", "en": "Latest: "}
_ALSO = {"zh": "另见：", "en": "Also: "}
_MORE = {"zh": " 等 {all} 个来源", "en": " and {more} more"}
_OTHERS_NAMED = 3
_SPACE = {"zh": "", "en": " "}
# About eight lines on a phone, in either language. It also fits any chat's part.
_PARAGRAPH_BYTES = 450
_POINTS = {"zh": "{} 分", "en": "{} points"}
_DISCUSSION = {"zh": "讨论", "en": "Discussion"}
_PARTIAL = {"zh": "部分内容未能生成摘要。", "en": "Parts of this digest could not be written."}
_TAGS: dict[str, dict[str, str]] = {
    "zh": {
        "tech": "科技",
        "finance": "财经",
        "policy": "时政",
        "world": "国际",
        "safety": "安全",
        "society": "社会",
        "science": "科学",
        "sports": "体育",
        "entertainment": "娱乐",
    },
    "en": {},
}
# Control characters would drive a terminal, and a lone surrogate cannot be encoded.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


@dataclass(frozen=True)
class Span:
    text: str
    bold: bool = False
    folded: bool = False
    url: str = ""
    literal: bool = False
    """Looks like a link, and must not become one."""
    is_piece: bool = False
    """Of a line, so that the spaces at its ends matter."""


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("", text)


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


@dataclass(frozen=True)
class Block:
    role: Role
    """In a document."""
    spans: tuple[Span, ...]
    part: Literal["", "follows", "why", "partial", "section", "overview", "entry", "cited"] = ""
    """Those that a chat sets apart."""


def blocks(message: Message) -> Iterator[Block]:
    """Everything below the headline, with an empty block for whatever it lacks."""
    language = message.language
    follows = message.follows and _FOLLOWS[language] + message.follows
    yield Block("note", (Span(follows),), "follows")
    yield Block(
        "note", (Span(message.original_title and _ORIGINAL[language] + message.original_title),)
    )
    yield from _BODIES.get(message.kind, _post)(message)
    yield Block("note", _links(message.sources, "📎 "))
    yield from _discussions(message)
    if message.watched:
        yield Block("note", (Span(f"👀 {_WATCHED[language]}{message.watched}"),))
    yield Block("note", (Span(_listed(message)),))


def outline(message: Message) -> list[Block]:
    """For a document: each block on one line, and linking only to the web."""

    def tidy(span: Span, block: Block) -> Span:
        text = re.sub(r"\s+", " ", printable(span.text)) if span.is_piece else one_line(span.text)
        is_bold = span.bold and block.role != "heading"
        return Span(text or web_url(span.url), bold=is_bold, url=web_url(span.url))

    tidied = (Block(b.role, tuple(tidy(span, b) for span in b.spans)) for b in blocks(message))
    return [block for block in tidied if any(span.text for span in block.spans)]


def web_url(url: str) -> str:
    """With nothing in it that could end a link early; "" unless it is http or https."""
    url = printable(url).strip()
    if not re.match(r"https?://[^/\s]", url, re.IGNORECASE | re.ASCII):
        return ""
    return re.sub(r'[\s<>"\\`]', lambda mark: quote(mark[0]), url)


def _post(message: Message) -> Iterator[Block]:
    yield Block("text", (Span(message.summary),))
    yield Block("quote", (Span(message.quote and f"“{message.quote}” — {message.quoted_from}"),))
    yield Block("text", (Span(_NO_BACKGROUND[message.language] * message.no_background),))
    yield Block("text", (Span(message.why and _WHY[message.language] + message.why),), "why")
    yield from (Block("point", (Span(point),)) for point in message.points)


def _digest(message: Message) -> Iterator[Block]:
    yield from (Block("point", (Span(point),)) for point in message.points)
    for section in message.sections:
        yield Block("heading", (Span(section.title, bold=True),), "section")
        yield from _overview(section, _SPACE[message.language])
        for entry in section.entries:
            number = [_piece(f"[{entry.number}] ")] if entry.number else []
            headline = (*number, Span(entry.headline, url=entry.post_url))
            yield Block("subheading" if section.title else "heading", headline, "entry")
            yield from _below_headline(entry, message.language)
    yield Block("note", (Span(_PARTIAL[message.language] * message.is_partial),), "partial")


def _overview(section: Section, space: str) -> Iterator[Block]:
    """In paragraphs, with each sentence's citations before its full stop."""
    urls = {entry.number: entry.sources[0].url for entry in section.entries if entry.sources}
    spans: list[Span] = []
    for sentence in section.overview:
        size = len(printable("".join(span.text for span in spans) + sentence.text).encode())
        if spans and size > _PARAGRAPH_BYTES:
            yield Block("text", tuple(spans), "overview")
            spans = []
        words = sentence.text.rstrip("。.")
        spans.append(_piece(space * bool(spans) + words + space))
        spans += (Span(f"[{n}]", url=urls.get(n, "")) for n in sentence.cites)
        spans.append(Span(sentence.text[len(words) :]))
    yield Block("text", tuple(spans), "overview")


def _below_headline(entry: Entry, language: str) -> Iterator[Block]:
    text = f"“{entry.text}”" if entry.is_quoted and entry.text else entry.text
    yield Block("quote" if entry.is_quoted else "text", (Span(text),))
    named, count = entry.other_sources[:_OTHERS_NAMED], len(entry.other_sources)
    others = _links(named, " · " * bool(entry.sources) + _ALSO[language])
    if more := count - len(named):
        others += (_piece(_MORE[language].format(all=count, more=more)),)
    yield Block("note", (*_links(entry.sources), *others), "cited")
    if entry.latest:
        yield Block("text", _links([entry.latest], LATEST[language]))


def _watch(message: Message) -> Iterator[Block]:
    for section in message.sections:
        if len(message.sections) > 1:  # the headline names an only word
            yield Block("heading", (Span(section.title, bold=True),), "section")
        for entry in section.entries:
            yield Block("point", (*_marked(entry), *_links(entry.sources, " · ")), "entry")


def _batch(message: Message) -> Iterator[Block]:
    for post in message.posts:
        yield Block("heading", (Span(post.headline, bold=True),), "section")
        yield from blocks(post)


_BODIES = {"digest": _digest, "watch": _watch, "batch": _batch}


def _marked(entry: Entry) -> Iterator[Span]:
    cuts = pairwise((0, *chain(*entry.marks), len(entry.headline)))
    for place, (start, end) in enumerate(cuts):
        if start < end:
            yield Span(entry.headline[start:end], bold=place % 2 == 1, is_piece=True)


def _piece(text: str) -> Span:
    return Span(text, is_piece=True)


def _links(links: Sequence[Link], lead: str = "") -> tuple[Span, ...]:
    named = (Span(_ranked(link.label, link.rank), url=link.url) for link in links)
    spans = [span for link in named for span in (_piece(" · "), link)]
    return (*[_piece(lead)] * bool(lead and spans), *spans[1:])


def _discussions(message: Message) -> Iterator[Block]:
    for listing in message.listings:
        if url := listing.discussion_url:
            link = Span(_DISCUSSION[message.language], url=url)
            points = _POINTS[message.language].format(listing.points)
            lead = (Span(f"💬 {points}"), _piece(" · ")) if listing.points else ()
            yield Block("note", (*lead, link))


def _listed(message: Message) -> str:
    """A post's last line: where the event is listed, and its tag."""
    places = " · ".join(_ranked(listing.source, listing.rank) for listing in message.listings)
    tag = _TAGS[message.language].get(message.tag, message.tag)
    icon = "🔥" if any(listing.rank for listing in message.listings) else "📰"
    last = [places and f"{icon} {places}", tag and f"#{tag}"]
    return "   ".join(filter(None, last))


def _ranked(source: str, rank: int | None) -> str:
    return f"{source} #{rank}" if rank else source
