"""A message as CommonMark."""

import re
from itertools import groupby

from channels.message import Message
from channels.outline import Block, Span, one_line, outline

_LEADS = {"heading": "## ", "subheading": "### ", "quote": "> ", "point": "- "}
# Only what could be markup, so that the source still reads well. That includes GitHub's
# tables, strikethrough, mathematics and bare addresses.
_INLINE = re.compile(r"[\\`*_\[\]<>~|$]|&(?=#?\w+;)|:(?=//)|(?<=www)\.|@|#(?=#*$)", re.IGNORECASE)
_OPENING = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[-+#]))")
_WORDY = re.compile(r"[^\W_](?:.*[^\W_])?")
_IN_ADDRESS = re.compile(r"[()]|&(?=#?\w+;)")


def to_markdown(message: Message) -> str:
    paragraphs = [f"# {_inline(Span(one_line(message.headline)))}"]
    for role, blocks in groupby(outline(message), lambda block: block.role):
        paragraphs.append(("\n" if role == "point" else "\n\n").join(map(_line, blocks)))
    return "\n\n".join(paragraphs) + "\n"


def as_markdown(text: str) -> str:
    """One line of plain text, which stays text."""
    return _line(Block("text", (Span(text),)))


def _line(block: Block) -> str:
    # Any other bracket is escaped, so this one opens a link, which must not become an image.
    text = "".join(map(_inline, block.spans)).strip().replace("![", "\\![")
    return _LEADS.get(block.role, "") + _OPENING.sub(r"\1\\", text)


def _inline(span: Span) -> str:
    text = _INLINE.sub(r"\\\g<0>", span.text)
    address = _IN_ADDRESS.sub(r"\\\g<0>", span.url)
    if address:
        return f"[{text}]({address})"
    # Stars beside a space or a mark would show as they are.
    core = _WORDY.search(text) if span.bold else None
    return f"{text[: core.start()]}**{core[0]}**{text[core.end() :]}" if core else text
