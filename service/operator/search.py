"""Which titles a search finds. Pure."""

import re
from collections.abc import Mapping
from typing import TypeVar

from service.common.titles import HAN, normalise

Key = TypeVar("Key")

_UNSPACED = re.compile(f"[{HAN}]{{4,}}")


def matching(query: str, texts: Mapping[Key, str]) -> list[Key]:
    """Those with all the query's words, in any order. The texts are normalised."""
    whole, words = normalise(query), words_of(query)
    first, found = words[0], []
    for key, text in texts.items():
        if whole in text or (first in text and all(word in text for word in words)):
            found.append(key)
    if found or not any(map(_UNSPACED.fullmatch, words)):
        return found
    # Chinese is often typed without spaces: 地铁开通 for 地铁5号线开通.
    start = first[:2]
    return [k for k, text in texts.items() if start in text and all(_has(text, w) for w in words)]


def words_of(query: str) -> list[str]:
    words = (word for word in re.split(r"[\s,，、]+", query) if any(map(str.isalnum, word)))
    return list(map(normalise, words)) or [normalise(query)]


def _has(text: str, word: str) -> bool:
    """Whole, or in pieces of two characters or more."""
    if not _UNSPACED.fullmatch(word):
        return word in text
    pairs = [word[at : at + 2] in text for at in range(len(word) - 1)]
    return all(map(any, zip([False, *pairs], [*pairs, False], strict=True)))
