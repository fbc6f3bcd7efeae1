"""A list that was typed as one text, as environment variables give one."""

import re
from collections.abc import Container

_SEPARATORS = ",，、;；\n"
_NEXT = rf"[^\S\n]*(?:[{_SEPARATORS}]|\Z)"
# A pattern, a quotation and the title of a work keep their commas.
_ENTRY = re.compile(
    rf"""\s*(?:
        (?P<pattern>[/／](?:\\.|[^\\/／\n])+[/／][adgimsuvxy]*){_NEXT}
        | ["“”](?P<double>[^"“”\n]*)["“”]{_NEXT}
        | ['‘’](?P<single>[^'‘’\n]*)['‘’]{_NEXT}
        | (?P<bare>(?:《[^《》\n]*》|[^{_SEPARATORS}])*){_NEXT}
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_BRACKETED = re.compile(r"[\[［【](.*)[\]］】]", re.DOTALL)
_CLOSED_EARLY = re.compile(r"[^\[［【]*[\]］】]")


def entries_of(text: str) -> list[str]:
    bracketed = _BRACKETED.fullmatch(text.strip())
    return _split(bracketed[1] if bracketed and _is_list(bracketed[1]) else text)


def names_in(text: str, known: Container[str]) -> list[str]:
    """A name may hold any separator but the plain comma."""
    names = list(filter(None, map(str.strip, text.split(","))))
    return names if all(name in known for name in names) else entries_of(text)


def _split(text: str) -> list[str]:
    entries = (entry[entry.lastgroup or 0].strip() for entry in _ENTRY.finditer(text))
    return list(filter(None, entries))


def _is_list(inside: str) -> bool:
    """Neither 【独家】 nor 【独家】，【快讯】 is a list in brackets: those are words."""
    return not _CLOSED_EARLY.match(inside) and _split(inside) != [inside.strip()]
