"""Makes foreign text safe to store and show."""

import re

from bs4 import BeautifulSoup

from scrapers._references import mend_references, unescape

# Controls, lone surrogates, and the invisible marks that hide or reorder text.
_UNSAFE = re.compile(
    r"[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f"
    r"\u200b\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
)
_BLOCKS = re.compile(r"^(p|div|br|li|tr|td|th|h[1-6]|blockquote|pre|figcaption|section)$")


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
    soup = BeautifulSoup(f"<div>{mend_references(markup)}</div>", "lxml")
    for block in soup.find_all(_BLOCKS):
        block.insert(0, " ")
        block.append(" ")
    return one_line(soup.get_text())
