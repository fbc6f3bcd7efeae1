"""What a word means, where it is one end of a scale or a fate. Any other word is only itself."""

import re
from functools import cache

from service.common.words import lines
from service.grounding.fates import FATES

_ENDING = re.compile(r"(?<=[a-z]{3})(?:ie[sd]|ing|ed|es|(?<!s)s|e|y)$")
_STEM_LENGTH = 6


def stem(word: str) -> str:
    return re.sub(r"([b-df-hj-np-tv-z])\1$", r"\1", _ENDING.sub("", word))[:_STEM_LENGTH]


def sense_of(word: str, by_character: bool = False) -> str:
    """Such as `+0` for a rise and `-0` for a fall; "" for most words."""
    parts = (
        [stem(word)]
        if word.isascii()
        else [word, word[:2], word[-2:], *word * (by_character and word[0] != "不")]
    )
    return next((_senses()[part] for part in parts if part in _senses()), "")


def opposite(sense: str) -> str:
    return {"+": "-", "-": "+"}[sense[0]] + sense[1:] if sense.startswith(("+", "-")) else ""


@cache
def _senses() -> dict[str, str]:
    senses = dict(FATES)
    for scale, line in enumerate(lines("service.grounding", "opposites.txt")):
        for sign, words in zip("+-", line.split("|"), strict=True):
            senses |= dict.fromkeys(words.split(), f"{sign}{scale}")
    return {stem(word) if word.isascii() else word: sense for word, sense in senses.items()}
