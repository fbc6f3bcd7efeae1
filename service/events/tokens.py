"""A title as the terms that it is compared by."""

import re
from functools import lru_cache
from itertools import pairwise
from sys import intern

from service.common.titles import HAN, STOP_WORDS, TITLES_CACHED, fold, has_chinese
from service.events.figures import in_digits

_TOKEN = re.compile(rf"(\d+(?:\.\d+)*|[{HAN}]|[^\W\d_{HAN}]+)|\S")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
# A column's name, as in 【早报】… or … | Opinion.
_COLUMN = re.compile(r"【[^】]{1,6}】|^[^|]{2,6}\||\|[^|]{2,8}$")
# A question after the first clause is the asker's, not the news.
_QUESTION = re.compile(r"(?<=[,?!。;])[^,?!。;]*\?")
_ASKING = re.compile(r"如何看待|如何评价|怎么看|怎么样|有哪些|为什么|什么|为何|如何|怎样")
_ENDING = re.compile(r"(?<=[a-z]{3})(ing|ed|es|(?<!s)s|e)$")


@lru_cache(TITLES_CACHED)
def plain(title: str) -> str:
    """Folded, without the name of a column or a question about the news."""
    text = in_digits(_THOUSANDS.sub("", fold(title)))
    if has_chinese(text):
        text = _ASKING.sub(",", _QUESTION.sub("", text))
    bare = _COLUMN.sub(" ", text)
    return bare if len(bare) > len(text) / 2 else text


def tokens(title: str) -> list[str]:
    """Chinese characters, word stems and numbers, with "" for each punctuation mark."""
    found = _TOKEN.findall(plain(title))
    return [_ENDING.sub("", token) for token in found if token not in STOP_WORDS]


@lru_cache(TITLES_CACHED)
def terms_of(title: str) -> tuple[str, ...]:
    """The tokens, then each pair of neighbours with a space between."""
    found = tokens(title)
    pairs = (f"{left} {right}" for left, right in pairwise(found) if left and right)
    return tuple(map(intern, dict.fromkeys((*filter(None, found), *pairs))))
