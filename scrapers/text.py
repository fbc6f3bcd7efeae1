"""Makes foreign text safe to store and show."""

import re

from lxml import etree  # type: ignore[import-untyped]

from scrapers.references import mend_references, unescape

# Controls, lone surrogates, and the invisible marks that hide or reorder text.
_UNSAFE = re.compile(
    r"[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f"
    r"\u200b\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
)
_BLOCKS = "p div br li tr td th h1 h2 h3 h4 h5 h6 blockquote pre figcaption section".split()
_UNSEEN = ("script", "style", "template", "rt", "rp")


def one_line(text: str, limit: int | None = None) -> str:
    """Drop control characters, collapse white space, and cut with an ellipsis at `limit`."""
    text = " ".join(_UNSAFE.sub("", text).split())
    if limit is None or len(text) <= limit:
        return text
    return text[: limit - 1].rstrip() + "…"


def html_to_text(markup: str) -> str:
    markup = _UNSAFE.sub("", markup)
    if "<" not in markup:
        return one_line(unescape(markup))
    # Not BeautifulSoup, whose trees took most of the time spent on a feed.
    parser = etree.HTMLParser(target=_Prose())
    parser.feed(f"<div>{mend_references(markup)}</div>")
    return one_line(parser.close())


class _Prose:
    """An lxml parser's target, which keeps the text that a reader would see."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._hidden = 0

    def start(self, tag: str, attributes: object) -> None:
        self._hidden += tag in _UNSEEN
        self.data(" " if tag in _BLOCKS else "")

    def end(self, tag: str) -> None:
        self._hidden -= tag in _UNSEEN
        self.data(" " if tag in _BLOCKS else "")

    def data(self, text: str) -> None:
        if not self._hidden:
            self._pieces.append(text)

    def close(self) -> str:
        return "".join(self._pieces)
