"""Keeps what a text says beyond its title, and quotes only whole sentences. Pure."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from scrapers.text import has_stop, one_line
from service.common.titles import HAN, has_chinese, is_bare, normalise
from service.grounding.sentences import breaks_off, sentences
from service.grounding.stances import DENIED, PENDING
from service.search.hit import SNIPPET_LENGTH
from service.store.evidence import Snippet

_ELLIPSIS = r"(?:\.\.\.|…)"
_TRAILS_OFF = re.compile(rf"{_ELLIPSIS}\W*$")
_TRAILS_IN = re.compile(rf"\W*{_ELLIPSIS}")
# How an engine joins a page's date, and the pieces that it picked from the page.
_GAP = re.compile(r"(?<=\.\.\.)(?!\.)|(?<=[^…]…)(?= )")
_DATE = re.compile(rf"(?=.*\d)(?:[ -~]|[年月日天前时分]|小时|分钟){{1,16}}{_ELLIPSIS}")
_URL = re.compile(r"https?://[!-~]+")
_LETTER = re.compile(r"\w")
_UNIT = re.compile(rf"(\d+)|([{HAN}])|[^\W\d{HAN}]+")
# Baidu cuts its leads at 140 characters, with no mark. Few whole sentences come near that.
_CUT_LENGTH = 130
_LONGEST_QUOTE = 600
# In characters of Chinese. A word weighs two; a figure is enough alone.
_LEAST_ADDED = 6


def substance(text: str, titles: Sequence[str]) -> str:
    """Without bare addresses and echoes of the titles. An ellipsis marks each cut."""
    return one_line("".join(_telling(text, titles)))


def shortened(text: str, limit: int) -> str:
    """As many sentences as fit; "" if the first does not."""
    starts = (start.strip() for start in accumulate(sentences(text)))
    return max((start for start in starts if len(start) <= limit), key=len, default="")


def quotation(
    evidence: Iterable[Snippet], titles: Sequence[str], limit: int = SNIPPET_LENGTH
) -> tuple[int, str] | None:
    """From the first snippet that has one, with its place. One sentence may pass the limit."""
    for place, snippet in enumerate(evidence):
        whole = (
            p
            for p in _telling(snippet.text, titles)
            if not (_TRAILS_IN.match(p) or _TRAILS_OFF.search(p))
        )
        if text := shortened(one_line("".join(whole)), _LONGEST_QUOTE):
            return place, shortened(text, limit) or sentences(text)[0]
    return None


def _without_heading(text: str, title: str) -> str:
    """As in 【title】text or `title - text`, but not a title that opens a sentence."""
    letters = _LETTER.findall(title)
    opening = _LETTER.findall(text[: 2 * len(title) + 10])[: len(letters)]
    if not letters or "".join(opening).lower() != "".join(letters).lower():
        return text
    words = r"\W*".join(letters)
    gap = "" if is_bare(title) else rf"|\s+(?=[A-Z\d{HAN}])"
    found = re.match(rf"\W*(?i:{words})[?？!！]?(?:[】#\]]|\s*[|｜：]|\s[-–—]\s|:\s{gap})\s*", text)
    if not found:
        return text
    rest = text[found.end() :]
    is_site_name = not has_stop(rest) and _weight(rest) < 2 * _LEAST_ADDED
    return "" if is_site_name else rest


def _telling(text: str, titles: Sequence[str]) -> Iterator[str]:
    """The sentences, and the pieces of sentences, that add to the titles."""
    for title in titles:
        text = _without_heading(text, title)
    pieces = [piece for part in _GAP.split(text) for piece in sentences(part) if piece.strip()]
    for before, piece in zip(["", *pieces], pieces, strict=False):
        follows_gap = _TRAILS_OFF.search(before) and not _DATE.fullmatch(before)
        if _DATE.fullmatch(piece) or not _adds_to(titles, piece):
            continue
        if follows_gap and not (piece.lstrip()[0].isupper() or _TRAILS_IN.match(piece)):
            piece = f" …{piece.lstrip()}"
        ends = has_stop(piece.rstrip()) or (len(pieces) == 1 and _is_whole_lead(piece))
        yield piece if ends or _TRAILS_OFF.search(piece) else f"{piece}…"


def _is_whole_lead(text: str) -> bool:
    """Of a text without any full stop. In one that has some, a last piece without is cut off."""
    is_long = has_chinese(text) and len(text) >= _CUT_LENGTH
    return not (is_long or breaks_off(text[-_CUT_LENGTH:]))


def _adds_to(titles: Sequence[str], sentence: str) -> bool:
    words = _URL.sub(" ", sentence)
    if 2 * len(words) < len(sentence) or not _UNIT.search(words):
        return False
    # Only those short enough to be an echo are normalised, which is slow.
    weight = _weight(words)
    short = (title for title in titles if weight - _weight(title) < _LEAST_ADDED)
    near = (normalise(title) for title in short if _stances(words) <= _stances(title))
    return not any(title in normalise(words) or normalise(words) in title for title in near)


def _stances(text: str) -> set[str]:
    """A few characters, such as 系谣言, can turn a title round."""
    return {*DENIED.hint.findall(text), *PENDING.sure.findall(text), *re.findall("[传假]", text)}


def _weight(text: str) -> int:
    return sum(_LEAST_ADDED if figure else 1 if han else 2 for figure, han in _UNIT.findall(text))
