"""Finds the backslash that was meant as text, and that TOML or JSON made a control character."""

import re
from collections.abc import Callable, Iterator
from typing import Any

Place = tuple[str | int, ...]

# Where a line break or a tab may be meant.
_PROSE = {"interests", "about", "tone", "emphasis", "extra_body"}
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")
_SPACE_ESCAPE = re.compile(r"(\\\\)|\\(?:[tnr]|(?:x|u00|U000000)0[9aAdD])")


def escaped_places(text: str, parse: Callable[[str], Any], place: Place = ()) -> Iterator[Place]:
    """Of the values in a text that parses."""
    yield from _with_controls(parse(text), place)
    # A tab or a line break that was typed as such is harmless, so the escaped ones are marked.
    if (marked := _SPACE_ESCAPE.sub(lambda escape: escape[1] or r"\b", text)) != text:
        for found in _with_controls(parse(marked), place):
            if _PROSE.isdisjoint(str(step).lower() for step in found):
                yield found


def _with_controls(value: Any, place: Place) -> Iterator[Place]:
    if isinstance(value, dict | list):
        for step, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _with_controls(inner, (*place, step))
    elif isinstance(value, str) and _CONTROL.search(value):
        yield place
