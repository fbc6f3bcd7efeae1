"""The forms in which a brief and its evidence are compared."""

import re
import unicodedata
from importlib.resources import files

from service.common.titles import HAN, fold

# `\b` sees no boundary between a Latin letter and a Chinese character.
START = r"(?<![a-z])"
END = r"(?![a-z])"


def visible(text: str) -> str:
    """Half width, and without the unseen characters that could hide a word from a pattern."""
    spaced = " ".join(unicodedata.normalize("NFKC", text).split())
    return "".join(char for char in spaced if unicodedata.category(char)[0] != "C")


def plain(text: str) -> str:
    """Visible, lower case and simplified."""
    return fold(visible(text))


def squashed(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def is_chinese(text: str) -> bool:
    return len(re.findall(f"[{HAN}]", text)) > len(re.findall("[A-Za-z]+", text))


def any_of(words: str | list[str]) -> str:
    """A pattern for the longest of the words. Latin ones must be whole."""
    ordered = sorted(set(words.split() if isinstance(words, str) else words))
    ordered.sort(key=len, reverse=True)
    latin = [re.escape(word) for word in ordered if re.match("[a-z]", word, re.IGNORECASE)]
    other = [re.escape(word) for word in ordered if re.escape(word) not in latin]
    return "(?:{})".format("|".join([f"{START}(?:{'|'.join(latin)}){END}"] * bool(latin) + other))


def lines(name: str, package: str = "service.grounding") -> list[str]:
    """A word list's lines, without its comments."""
    text = (files(package) / name).read_text("utf-8")
    return [line for line in text.splitlines() if line and not line.startswith("#")]


ORDINARY = frozenset(" ".join(lines("ordinary.txt")).split())
