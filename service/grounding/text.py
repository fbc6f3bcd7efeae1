"""The forms in which a brief and its evidence are compared."""

import re
import unicodedata
from functools import lru_cache

from service.common.titles import HAN, fold


def visible(text: str) -> str:
    """Half width, and without the unseen characters that could hide a word from a pattern."""
    spaced = " ".join(unicodedata.normalize("NFKC", text).split())
    return "".join(char for char in spaced if unicodedata.category(char)[0] != "C")


@lru_cache(128)
def plain(text: str) -> str:
    """Visible, lower case and simplified."""
    return fold(visible(text))


def squashed(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def is_chinese(text: str) -> bool:
    return len(re.findall(f"[{HAN}]", text)) > len(re.findall("[A-Za-z]+", text))
