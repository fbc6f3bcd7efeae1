"""Makes a short, varied list of evidence out of many snippets. Pure."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from urllib.parse import urlsplit

from scrapers.text import has_stop, one_line
from service.common.titles import fold, has_chinese, terms
from service.search.hit import ARTICLE_LENGTH, SNIPPET_LENGTH
from service.store.evidence import Snippet

EVIDENCE_LENGTH = 5000
# In UTF-8, so that it is about as much in either language: 300 characters, or 150 words.
_ENOUGH_BYTES = 900
# A reprint adds little more than a byline.
_REPRINT_SHARE = 0.75
_DATELINE = re.compile(r"\d+ ?[年月日时分]|\d+(?:[-/:]\d+)+")
_NUMBER = re.compile(r"\d+(?:\.\d+)*")
_SITE = re.compile(r"[^.]+\.(?:(?:com?|net|org|gov|edu|ac)\.)?[^.]+$")


def is_enough(*texts: str) -> bool:
    """To write a brief from."""
    return len("".join(texts).encode()) >= _ENOUGH_BYTES


def sifted(snippets: Iterable[Snippet]) -> list[Snippet]:
    """Without repeats, and with each site's first snippet ahead of any site's second."""
    kept: list[Snippet] = []
    turns: dict[Snippet, int] = {}
    sites: Counter[str] = Counter()
    for snippet in snippets:
        if not any(
            is_same_page(snippet.url, other.url) or _repeats(snippet.text, other.text)
            for other in kept
        ):
            kept.append(snippet)
            turns[snippet] = sites[site := _site(snippet.url)]
            sites[site] += 1
    return sorted(kept, key=turns.__getitem__)


def extended(snippet: Snippet, text: str) -> Snippet:
    """With more of its page's text, losing nothing that it said."""
    if _repeats(text, snippet.text):
        return snippet
    stop = "" if has_stop(snippet.text) else "。" if has_chinese(snippet.text) else "."
    whole = text if _repeats(snippet.text, text) else f"{snippet.text}{stop} {text}"
    return replace(snippet, text=one_line(whole, ARTICLE_LENGTH))


def fitted(snippets: Sequence[Snippet]) -> list[Snippet]:
    """Within `EVIDENCE_LENGTH`. Each has room for a snippet, and the first take what is spare."""
    spare = EVIDENCE_LENGTH - sum(len(s.title + s.site + s.text[:SNIPPET_LENGTH]) for s in snippets)
    cut = []
    for snippet in snippets:
        text = one_line(snippet.text, SNIPPET_LENGTH + max(spare, 0))
        spare -= len(text[SNIPPET_LENGTH:])
        cut.append(replace(snippet, text=text))
    return cut


def is_same_page(one: str, other: str) -> bool:
    def page(url: str) -> tuple[str, ...]:
        parts = urlsplit(url)
        host = re.sub(r"^(www|m|wap)\.", "", parts.netloc)
        route = parts.fragment if "/" in parts.fragment else ""  # as in #/news/1
        return host, parts.path.rstrip("/"), parts.query, route

    return bool(one) and page(one) == page(other)


def _repeats(text: str, earlier: str) -> bool:
    """The same words with another figure, such as a new toll, are no repeat."""
    ours = terms(text)
    is_close = len(ours & terms(earlier)) >= _REPRINT_SHARE * len(ours)
    return is_close and _figures(text) <= _figures(earlier)


def _figures(text: str) -> set[str]:
    return set(_NUMBER.findall(_DATELINE.sub(" ", fold(text))))


def _site(url: str) -> str:
    """One name for news.paper.com.cn and finance.paper.com.cn."""
    host = urlsplit(url).hostname or ""
    return found[0] if (found := _SITE.search(host)) else host
