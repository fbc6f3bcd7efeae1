"""The shape of a post, apart from any destination's markup."""

import re
from dataclasses import dataclass, replace

from channels.message import Message

WHY = {"zh": "为何重要：", "en": "Why it matters: "}
NO_BACKGROUND = {"zh": "未找到背景资料。", "en": "No background found."}
FOLLOWS = {"zh": "前情：", "en": "Follows: "}
ENTRY_MARK = "• "
PARTIAL = {"zh": "部分内容未能生成摘要。", "en": "Parts of this digest could not be written."}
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


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("", text)


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def lay_out(message: Message, *, can_reply: bool = True) -> list[Span]:
    """Where there are no replies, a follow-up names the post that it follows."""
    body = _digest(message) if message.kind == "digest" else _body(message)
    if message.follows and not can_reply:
        body.insert(0, [Span(FOLLOWS[message.language] + message.follows)])
    lines = [[Span(message.headline, bold=True)], *body, *_footer(message)]
    return [
        replace(span, text=printable(span.text), url=printable(span.url))
        for line in lines
        for span in (Span("\n"), *line)
    ][1:]


def _body(message: Message) -> list[list[Span]]:
    lines = []
    if message.summary:
        lines.append(Span(message.summary))
    if message.quote:
        lines.append(Span(f"“{message.quote}” — {message.quoted_from}"))
    if message.no_background:
        lines.append(Span(NO_BACKGROUND[message.language]))
    if message.why:
        lines.append(Span(f"\n{WHY[message.language]}{message.why}"))
    if message.points:
        lines.append(Span("\n".join(f"• {point}" for point in message.points), folded=True))
    return [[line] for line in lines]


def _digest(message: Message) -> list[list[Span]]:
    lines = [[Span(f"▸ {point}")] for point in message.points]
    for section in message.sections:
        lines += [[], [Span(section.title, bold=True)]] if section.title else [[]]
        for entry in section.entries:
            lines.append([Span(ENTRY_MARK), Span(entry.headline, url=entry.post_url)])
            text = f"“{entry.text}”" if entry.is_quoted else entry.text
            links = [
                span
                for link in entry.sources
                for span in (Span(" · "), Span(link.label, url=link.url))
            ]
            if text:
                lines.append([Span(text), *links])
            else:
                lines[-1] += links
    return lines + [[], [Span(PARTIAL[message.language])]] * message.is_partial


def _footer(message: Message) -> list[list[Span]]:
    lines = []
    if message.sources:
        links = [Span(link.label, url=link.url) for link in message.sources]
        lines.append([Span("📎 "), *[s for link in links for s in (Span(" · "), link)][1:]])
    if last := listed(message):
        lines.append([Span(last)])
    return lines


def listed(message: Message) -> str:
    """A post's last line: where the event is listed, and its tag."""
    places = " · ".join(
        f"{listing.source} #{listing.rank}" if listing.rank else listing.source
        for listing in message.listings
    )
    icon = "🔥" if any(listing.rank for listing in message.listings) else "📰"
    last = [places and f"{icon} {places}", message.tag and f"#{message.tag}"]
    return "   ".join(filter(None, last))


def as_text(spans: list[Span]) -> str:
    """Without markup, each link spelled out after its label."""
    return "".join(f"{span.text} ({span.url})" if span.url else span.text for span in spans)
