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
    start = words[0].rstrip("#")[:2]  # a quick sieve; # may end a topic
    near = {key: text for key, text in texts.items() if start in text}
    found = [k for k, text in near.items() if whole in text or all(w in text for w in words)]
    # Chinese is often typed without spaces: 地铁开通 for 地铁5号线开通.
    return found or [k for k, text in near.items() if all(_has(text, word) for word in words)]


def words_of(query: str) -> list[str]:
    words = (word for word in re.split(r"[\s,，、]+", query) if any(map(str.isalnum, word)))
    return list(map(normalise, words)) or [normalise(query)]


def _has(text: str, word: str) -> bool:
    """Whole, or in pieces of two characters or more."""
    if not _UNSPACED.fullmatch(word):
        return word in text
    pairs = [word[at : at + 2] in text for at in range(len(word) - 1)]
    return all(map(any, zip([False, *pairs], [*pairs, False], strict=True)))
