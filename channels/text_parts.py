"""Plain text for chat services: numbered parts that fit, and that mention nobody."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from channels.layout import as_text
from channels.outline import Span, web_url

# Full-width forms read the same, and make no <at …>, <!channel>, <@all> or @everyone.
_HARMLESS = str.maketrans("<>@", "＜＞＠")
_NUMBER = "(100/100)\n"
# From the best cut to the worst: sections, entries (the first with its title), lines, words.
_CUTS = (
    r"(?s).+?(?:\n\n|\Z)",
    r"(?s)(?:[^•\n]+\n)?.+?(?:\n(?=• )|\Z)",
    r"[^\n]+\n{0,2}|\n",
    r"\S+\s*|\s+",
    r"(?s).",
)


def to_parts(spans: list[Span], limit: int, size: Callable[[str], int]) -> list[str]:
    # Discord makes a link of [words](address), even in plain text.
    text = as_text([_harmless(span) for span in spans]).replace("](", "] (")
    return numbered_parts(text, limit, size)


def room_in(limit: int, size: Callable[[str], int]) -> int:
    """Beside a part's number. No line is cut that fits it."""
    return limit - size(_NUMBER)


def numbered_parts(text: str, limit: int, size: Callable[[str], int]) -> list[str]:
    if size(text) <= limit:
        return [text]
    room, parts = room_in(limit, size), [""]
    for piece in _pieces(text, lambda piece: size(piece) <= room, _CUTS):
        if parts[-1].strip() and size(parts[-1] + piece) > room:
            parts.append("")
        parts[-1] += piece
    first, *rest = filter(None, map(str.strip, parts))
    count = len(rest) + 1
    return [f"(1/{count}) {first}", *(f"({n}/{count})\n{part}" for n, part in enumerate(rest, 2))]


def _harmless(span: Span) -> Span:
    url = web_url(span.url).replace("@", "%40").replace("](", "%5D(")
    return replace(span, text=span.text.translate(_HARMLESS), url=url)


def _pieces(text: str, fits: Callable[[str], bool], cuts: Sequence[str]) -> Iterator[str]:
    if fits(text) or not cuts:
        yield text
        return
    for piece in re.findall(cuts[0], text):
        yield from _pieces(piece, fits, cuts[1:])
