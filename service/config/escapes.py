"""Finds the backslash that was meant as text, and that TOML or JSON made a control character."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from service.config.lists import entries_of
from service.editorial.terms import is_unended

Place = tuple[str | int, ...]

_PATHS = ("module", "keyword_file", "watch_file", "folder")
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")
_SPACE_ESCAPE = re.compile(r"(\\\\)|\\(?:[tnr]|(?:x|u00|U000000)0[9aAdD])")


def escaped_places(text: str, parse: Callable[[str], Any], place: Place = ()) -> Iterator[Place]:
    """Of the values in a text that parses."""
    yield from (at for at, value in _texts(parse(text), place) if _CONTROL.search(value))
    # A tab or a line break that was typed as such is harmless, so the escaped ones are marked.
    if (marked := _SPACE_ESCAPE.sub(lambda escape: escape[1] or r"\b", text)) != text:
        for at, value in _texts(parse(marked), place):
            if _is_broken(at, value.rstrip("\b \t\r\n").split("\b")):
                yield at


def _is_broken(place: Place, pieces: list[str]) -> bool:
    """The pieces lie between escaped white space, which breaks a path, address or pattern."""
    keys = [str(step).strip().lower() for step in place if not str(step).isdecimal()]
    if not keys or "extra_body" in keys:
        return False
    if keys[-1] in _PATHS:
        return len(pieces) > 1  # at the start too, as in "\news.txt"
    if keys[-1] == "url":
        return any(piece.strip() for piece in pieces[:-1])
    return keys[-1] in ("include", "exclude") and any(
        is_unended(entry) for piece in pieces[:-1] for entry in entries_of(piece)
    )


def _texts(value: Any, place: Place) -> Iterator[tuple[Place, str]]:
    if isinstance(value, dict | list):
        for step, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _texts(inner, (*place, step))
    elif isinstance(value, str):
        yield place, value
