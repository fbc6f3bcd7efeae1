"""The words, patterns and groups that keywords are made of."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace

from scrapers.text import one_line
from service.common.reasons import Invalid, Reason, phrase
from service.common.titles import HAN, fold
from service.editorial.patterns import MAX_SIZE, Pattern, TooLarge, compile_pattern

Sought = str | Pattern

_QUOTED_LENGTH = 60
_PATTERN = re.compile("[/／](.+)[/／][adgimsuvxy]*", re.IGNORECASE)
# 1,000 and Vision Pro are phrases, but Chinese has no spaces of its own.
_SEVERAL_WORDS = re.compile(rf"(?<!\d),|,(?!\d)|[;、。|]|[{HAN}] ?[ /+.&\\] ?[{HAN}]| [+!@#]")
# Left from a pasted list. *ST, -5℃ and 3.15 are words.
_LIST_MARKS = re.compile(
    rf"""(?:[-–—*·>]|\(?\d{{1,3}}[.)])[ {HAN}]|[•●▪①-⑳]|["'“‘「『`*].+["'”’」』`*]$"""
)
_SEVERAL_PATTERNS = re.compile(r"[^\\]/[a-z]?[ ,;、]+/.")


@dataclass(frozen=True, slots=True)
class Term:
    text: str
    name: str
    sought: Sought


@dataclass(frozen=True, slots=True)
class Group:
    name: str
    any_of: tuple[Term, ...]
    all_of: tuple[Term, ...] = ()
    limit: int | None = None


class TermReader:
    """Reads the terms of one list or file, whose patterns share a limit on their size."""

    def __init__(self) -> None:
        self._room = MAX_SIZE

    def read(self, text: str) -> Term:
        """Raises ValueError, naming the term and the fix."""
        text = text.strip()
        if not (word := one_line(text)):
            raise Invalid("an empty term would match every title; write a word or remove it")
        if mark_of(text) != "/":
            return Term(text, text, plain(word))
        if not (written := _PATTERN.fullmatch(text)):
            raise Invalid(
                "{word} starts a pattern but does not end it; write it as /pattern/",
                word=quoted(text),
            )
        try:
            pattern = compile_pattern(text, written[1], self._room)
        except TooLarge as error:
            raise Invalid(error.template, word=quoted(text), n=error.values["n"]) from None
        except ValueError as error:
            raise Invalid(
                "{word} is not a valid pattern ({cause});"
                " correct it, or put \\ before a mark that is meant as text",
                word=quoted(text),
                cause=error,
            ) from None
        self._room -= pattern.size
        return Term(text, text, pattern)


def doubt_about(text: str, hint: Reason) -> Reason | None:
    """If it is more likely several terms, or one with stray marks, and so never matches."""
    narrow = " ".join(unicodedata.normalize("NFKC", text).split())
    is_pattern = narrow.startswith("/")
    if is_pattern and "|" not in text and re.search(r"(?<![\\\[])｜", text):
        template = "the ｜ in {word} is sought as text; write | for “or”, or \\｜ for the mark"
        return phrase(template, word=quoted(text))
    if _LIST_MARKS.match(narrow) or _LIST_MARKS.match(text):
        template = "`{word}` is sought with its quotes, bullet or number; remove them"
        return phrase(template, word=quoted(text))
    has_columns = not is_pattern and re.search(r"[\t\r\n]", text.strip())
    if has_columns or (_SEVERAL_PATTERNS if is_pattern else _SEVERAL_WORDS).search(narrow):
        return phrase("`{word}` matches only as a whole; {hint}", word=quoted(text), hint=hint)
    return None


def is_unended(text: str) -> bool:
    """It starts a pattern, and does not end it."""
    return mark_of(text) == "/" and not _PATTERN.fullmatch(text)


def distinct(groups: Iterable[Group]) -> tuple[Group, ...]:
    """Posts are counted against a limit by the group's name, so no two may share one."""
    named: dict[str, Group] = {}
    copies: dict[str, int] = {}
    for group in groups:
        name = group.name
        while name in named:
            copies[group.name] = copies.get(group.name, 1) + 1
            name = f"{group.name} ({copies[group.name]})"
        named[name] = group if name == group.name else replace(group, name=name)
    return tuple(named.values())


def mark_of(text: str) -> str:
    """Chinese keyboards type every mark of the syntax at full width."""
    return unicodedata.normalize("NFKC", text[:1])


def plain(text: str) -> str:
    return " ".join(fold(text).split())


def quoted(text: str) -> str:
    return one_line(text, _QUOTED_LENGTH)
