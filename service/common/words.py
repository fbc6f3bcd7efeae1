"""Lists of words, and patterns for them."""

import re
from importlib.resources import files

# `\b` sees no boundary between a Latin letter and a Chinese character.
START = r"(?<![a-z])"
END = r"(?![a-z])"


def any_of(words: str | list[str]) -> str:
    """A pattern for the longest of the words. Latin ones must be whole."""
    ordered = sorted(set(words.split() if isinstance(words, str) else words))
    ordered.sort(key=len, reverse=True)
    latin = [re.escape(word) for word in ordered if re.match("[a-z]", word, re.IGNORECASE)]
    other = [re.escape(word) for word in ordered if re.escape(word) not in latin]
    return "(?:{})".format("|".join([f"{START}(?:{'|'.join(latin)}){END}"] * bool(latin) + other))


def lines(package: str, name: str) -> list[str]:
    """A word list's lines, without its comments."""
    text = (files(package) / name).read_text("utf-8")
    return [line for line in text.splitlines() if line and not line.startswith("#")]


def places() -> list[tuple[str, str]]:
    """Each region, then each city with its region. A slash joins a place's names."""
    rows = (line.partition(":") for line in lines("service.common", "places.txt"))
    return [(region, city) for region, _, cities in rows for city in ("", *cities.split())]
