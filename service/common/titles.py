"""How titles are compared."""

import re
import unicodedata
from functools import cache, lru_cache
from typing import Any

_TOPIC = re.compile(r"(?<![a-z])#([^#]+)#")
TITLES_CACHED = 4096
"""Two days of a dozen whole lists, whose titles each pass reads again."""
HAN = r"\u3400-\u9fff"
# Marks that change the meaning stay: 1.5, 5:4, -3, 15%, C++, C#.
_MEANINGFUL = re.compile(
    r"(?<=\d)[.:/~\-](?=\d)|(?<![a-z\d])-(?=\d)|(?<=\d)[%‰]|(?<=[a-z])#|(?<=\d) (?=\d)"
)
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
STOP_WORDS = frozenset(
    "a an and are as at be by for from has have how in is it its of on or that the this to was"
    " were what why will with".split()
)


@lru_cache(TITLES_CACHED)
def normalise(title: str) -> str:
    """One form for all spellings of a title. Idempotent."""
    # Removing a mark can bring together characters that then compose, or form a phrase.
    seen: list[str] = []
    while title not in seen:
        seen.append(title)
        title = _without_marks(fold(title))
    return title


def fold(text: str) -> str:
    """Half width, lower case, simplified."""
    text = unicodedata.normalize("NFKC", text).casefold()
    return _simplifier().convert(text) if has_chinese(text) else text


def has_chinese(text: str) -> bool:
    return re.search(f"[{HAN}]", text) is not None


def terms(text: str) -> set[str]:
    """Words, numbers, and pairs of neighbouring Chinese characters."""
    text = fold(text)
    words = re.findall(rf"\d+(?:\.\d+)*|[^\W\d_{HAN}]+", text)
    pairs = re.findall(f"(?=([{HAN}]{{2}}))", text)
    return {*words, *pairs} - STOP_WORDS


@lru_cache(TITLES_CACHED)
def is_bare(title: str) -> bool:
    """Such as `0.2.0` or `Weekly notes`, which says nothing away from its own feed."""
    return sum(len(term) > 1 and not term[0].isdigit() for term in terms(title)) < 3


def _without_marks(title: str) -> str:
    text = _THOUSANDS.sub("", _TOPIC.sub(r" \1 ", title))
    text = re.sub(r"(?<=\d)[\s,、]+(?=\d)", " ", text)
    kept = {match.start() for match in _MEANINGFUL.finditer(text)}
    bare = "".join(char for at, char in enumerate(text) if at in kept or _is_content(char))
    return bare or "".join(title.split())


def _is_content(char: str) -> bool:
    # Emoji and other symbols count; the selector that only picks their style does not.
    return unicodedata.category(char)[0] in "LNSM" and char not in "\ufe0e\ufe0f~|"


@cache
def _simplifier() -> Any:
    from opencc import OpenCC

    return OpenCC("t2s")
