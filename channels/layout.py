"""A message's outline as the lines of a chat, apart from any destination's markup."""

from dataclasses import replace

from channels.message import Message
from channels.outline import Span, blocks, printable

ENTRY_MARK = "• "
_BETWEEN_POSTS = "\n\n──────────\n\n"


def lay_out(message: Message, *, can_reply: bool = True) -> list[Span]:
    """Where there are no replies, a follow-up names the post that it follows."""
    if message.posts:  # no heading of its own, so that a notification shows the first story
        posts = (lay_out(post, can_reply=False) for post in message.posts)
        return [span for post in posts for span in (Span(_BETWEEN_POSTS), *post)][1:]
    return [
        replace(span, text=printable(span.text), url=printable(span.url))
        for line in _lines(message, can_reply)
        for span in (Span("\n"), *line)
    ][1:]


def _lines(message: Message, can_reply: bool) -> list[list[Span]]:
    lines = [[Span(message.headline, bold=True)]]
    for block in blocks(message):
        spans = [span for span in block.spans if span.text or span.url]
        match block.part or block.role:
            case "section":
                lines += [[], spans] if spans else [[]]
            case _ if not spans or (block.part == "follows" and can_reply):
                pass
            case "why" | "partial":
                lines += [[], spans]
            case "overview":  # unlinked, so that no address interrupts it and no cut parts it
                lines.append([Span("".join(span.text for span in spans))])
            case "entry":
                lines.append([Span(ENTRY_MARK), *spans])
            case "cited":
                lines[-1] += [Span(" · "), *spans]
            case "point" if message.kind == "digest":
                lines.append([Span(f"▸ {spans[0].text}")])
            case "point":  # all in one fold
                before = f"{lines.pop()[0].text}\n" if lines[-1][0].folded else ""
                lines.append([Span(f"{before}• {spans[0].text}", folded=True)])
            case _:
                lines.append(spans)
    return lines


def as_text(spans: list[Span]) -> str:
    """Without markup, each link spelled out after its label."""
    return "".join(f"{span.text} ({span.url})" if span.url else span.text for span in spans)
