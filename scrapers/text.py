"""Makes foreign text safe to store and show."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

from scrapers.references import mend_references, unescape

# Controls, lone surrogates, and the invisible marks that hide or reorder text.
_UNSAFE = re.compile(
    r"[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f"
    r"\u200b\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
)
_BLOCKS = "p div br li tr td th h1 h2 h3 h4 h5 h6 blockquote pre figcaption section".split()
_LEVELS = {f"h{level}": level for level in range(1, 7)}
_BOLD, _BOLD_LEVEL = ("b", "strong"), 7
_UNSEEN = ("script", "style", "template", "rt", "rp")
_CUT_DECIMAL = re.compile(r"[\u3400-\u9fff]\d+\.$")
_STOP = re.compile(r"(?:[。！？!?]|(?<!\.)\.)[”’」』）\"')]{0,3}$")


def one_line(text: str, limit: int | None = None) -> str:
    """Drop control characters, collapse white space, and cut with an ellipsis at `limit`."""
    text = " ".join(_UNSAFE.sub("", text).split())
    if limit is None or len(text) <= limit:
        return text
    return text[: limit - 1].rstrip() + "…"


@dataclass(frozen=True)
class Paragraph:
    text: str
    unlinked: str
    """The text outside its links."""
    links: tuple[tuple[str, str], ...] = ()
    """Each one's text and address."""
    level: int = 0
    """A heading's, from 1 to 6. A line that is all in bold has 7."""


def html_to_text(markup: str) -> str:
    return " ".join(paragraph.text for paragraph in html_paragraphs(markup))


def html_paragraphs(markup: str) -> list[Paragraph]:
    markup = _UNSAFE.sub("", markup)
    if "<" not in markup:
        return plain_paragraphs(unescape(markup))
    from lxml import etree  # type: ignore[import-untyped]

    # Not BeautifulSoup, whose trees took most of the time spent on a feed.
    parser = etree.HTMLParser(target=_Prose())
    parser.feed(f"<div>{mend_references(markup)}</div>")
    paragraphs: list[Paragraph] = parser.close()
    return paragraphs


def plain_paragraphs(text: str) -> list[Paragraph]:
    return [Paragraph(line, line) for line in map(one_line, text.split("\n")) if line]


def has_stop(text: str) -> bool:
    """It ends as a sentence does, which is not with an ellipsis."""
    return bool(_STOP.search(text[-8:])) and not _CUT_DECIMAL.search(text[-12:])


def running_text(paragraphs: Iterable[str]) -> str:
    """Without the headings, bylines and captions, which would run into the next sentence."""
    lines = list(map(one_line, paragraphs))
    return " ".join(filter(has_stop, lines)) or one_line(" ".join(lines))


class _Prose:
    """An lxml parser's target, which keeps the text that a reader would see."""

    def __init__(self) -> None:
        self._paragraphs: list[Paragraph] = []
        self._pieces: list[tuple[str, str]] = []
        """Of the open paragraph, each with the address that it links to."""
        self._address = ""
        self._hidden = self._bold = self._level = 0
        self._has_plain_text = False

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._hidden += tag in _UNSEEN
        self._cross(tag, attributes.get("href", "") if tag == "a" else "")
        self._bold += tag in _BOLD
        self._level = _LEVELS.get(tag, self._level)

    def end(self, tag: str) -> None:
        self._hidden -= tag in _UNSEEN
        self._cross(tag, "")
        self._bold -= tag in _BOLD
        if tag in _LEVELS:
            self._level = 0

    def data(self, text: str) -> None:
        if not self._hidden:
            self._pieces.append((text, self._address))
            self._has_plain_text |= not (self._bold or text.isspace())

    def close(self) -> list[Paragraph]:
        self._end_paragraph()
        return self._paragraphs

    def _cross(self, tag: str, address: str) -> None:
        if tag == "a":
            self._address = address
        elif tag in _BLOCKS and self._pieces and not self._hidden:
            self._end_paragraph()

    def _end_paragraph(self) -> None:
        pieces, self._pieces = self._pieces, []
        level = self._level or (0 if self._has_plain_text else _BOLD_LEVEL)
        self._has_plain_text = False
        if not (whole := one_line("".join(text for text, _ in pieces))):
            return
        runs = groupby(pieces, itemgetter(1))
        links = tuple((one_line("".join(t for t, _ in run)), to) for to, run in runs if to)
        unlinked = one_line("".join(text for text, to in pieces if not to)) if links else whole
        links = tuple(filter(itemgetter(0), links))
        self._paragraphs.append(Paragraph(whole, unlinked, links, level))
