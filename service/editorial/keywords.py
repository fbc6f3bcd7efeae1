"""Words and patterns that let an event in or keep it out, as in TrendRadar's keyword files."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from service.common.titles import fold

_MAX_BYTES = 1024 * 1024
_NAMED_TERMS = 3
_GLOBAL, _GROUPS = "global_filter", "word_groups"

# Chinese keyboards type every mark of the syntax at full width.
_HEADING = re.compile(r"[\[［](.*)[\]］]")
_ARROW = re.compile("[=＝][>＞]")
_PATTERN = re.compile("[/／](.+)[/／][adgimsuvxy]*", re.IGNORECASE)
# An escape, which keeps its case, or a run of characters outside ASCII.
_ESCAPE_OR_TEXT = re.compile(r"\\[\x00-\x7f]|\\?([^\x00-\x7f]+)")
_ESCAPE_OR_SET = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]")
# To Python a Chinese character is a letter, so OpenAI发布 has no boundary in it. The ASCII flag
# on the whole pattern would mend that, but stop \w from matching Chinese.
_BOUNDARIES = {r"\b": r"(?:\b|(?a:\b))", r"\B": r"(?:\B(?a:\B))"}


@dataclass(frozen=True)
class Verdict:
    excluded: str = ""
    """The term that rejects a title."""
    unmatched: bool = False
    """There are groups, and no title matches one."""
    group: str = ""
    """The unique name of the first group that matches."""
    limit: int | None = None
    """That group's most posts in one pass."""


@dataclass(frozen=True)
class _Term:
    text: str
    name: str
    sought: str | re.Pattern[str]

    def is_in(self, title: str) -> bool:
        if isinstance(self.sought, str):
            return self.sought in title
        return self.sought.search(title) is not None


@dataclass(frozen=True)
class _Group:
    name: str
    any_of: tuple[_Term, ...]
    all_of: tuple[_Term, ...] = ()
    limit: int | None = None

    def matches(self, title: str) -> bool:
        return all(term.is_in(title) for term in self.all_of) and (
            not self.any_of or any(term.is_in(title) for term in self.any_of)
        )


@dataclass(frozen=True)
class Keywords:
    """`Keywords()` lets everything in."""

    exclusions: tuple[_Term, ...] = ()
    groups: tuple[_Group, ...] = ()

    @classmethod
    def parse(cls, text: str) -> "Keywords":
        """Read a frequency_words.txt. Raises ValueError, naming the line and the fix."""
        blocks = [_Block(_GROUPS)]
        for number, line in enumerate(text.splitlines(), 1):
            line = line.replace("\ufeff", "").strip()
            if section := _section(line):
                blocks.append(_Block(section))
            elif not line:
                blocks.append(_Block(blocks[-1].section))
            elif _mark(line) != "#":
                try:
                    blocks[-1].add(line, number)
                except ValueError as error:
                    raise ValueError(f"line {number}: {error}") from error
        exclusions = tuple(term for block in blocks for term in block.exclusions)
        return cls(exclusions, _distinct(group for block in blocks for group in block.groups()))

    @classmethod
    def of(cls, include: Sequence[str], exclude: Sequence[str]) -> "Keywords":
        """From plain words and /patterns/. Raises ValueError, naming the term."""
        groups = (_Group(term.name, (term,)) for term in map(_term, include))
        return cls(tuple(map(_term, exclude)), _distinct(groups))

    def __or__(self, other: "Keywords") -> "Keywords":
        return Keywords(self.exclusions + other.exclusions, _distinct(self.groups + other.groups))

    def judge(self, titles: Sequence[str]) -> Verdict:
        """One title excludes the event, or includes it by matching a whole group."""
        if not self.exclusions and not self.groups:
            return Verdict()
        folded = [_plain(title) for title in titles]
        for term in self.exclusions:
            if any(map(term.is_in, folded)):
                return Verdict(excluded=term.text)
        for group in self.groups:
            if any(map(group.matches, folded)):
                return Verdict(group=group.name, limit=group.limit)
        return Verdict(unmatched=bool(self.groups))


def read_keywords(path: Path) -> Keywords:
    """Raises ValueError, naming the file and the cause."""
    try:
        with path.open("rb") as file:
            data = file.read(_MAX_BYTES + 1)
        if len(data) > _MAX_BYTES:
            raise ValueError("larger than 1 MB, which is too much for a keyword file")
        return Keywords.parse(data.decode("utf-8-sig"))
    except OSError as error:
        raise ValueError(f"{path}: cannot be read: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise ValueError(f"{path}: not UTF-8 text; save it as UTF-8") from error
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error


@dataclass
class _Block:
    """The lines between two empty ones, as they are read."""

    section: str
    label: str = ""
    any_of: list[_Term] = field(default_factory=list)
    all_of: list[_Term] = field(default_factory=list)
    exclusions: list[_Term] = field(default_factory=list)
    limit: int | None = None
    first_line: int = 0

    def add(self, line: str, number: int) -> None:
        self.first_line = self.first_line or number
        mark = _mark(line)
        if mark == "!":
            self.exclusions.append(_labelled_term(line[1:]))
        elif self.section == _GLOBAL:
            if mark in ("+", "@"):
                raise ValueError(f"{line} belongs in a group; put [WORD_GROUPS] above the groups")
            self.exclusions.append(_labelled_term(line))
        elif number == self.first_line and (heading := _HEADING.fullmatch(line)):
            self.label = heading[1].strip()
        elif mark == "+":
            self.all_of.append(_labelled_term(line[1:]))
        elif mark == "@":
            if not line[1:].strip().isdecimal():
                raise ValueError(f"{line} is not a limit; write a whole number, as in @5")
            # As in TrendRadar, @0 sets no limit.
            self.limit = int(line[1:]) or None
        else:
            self.any_of.append(_labelled_term(line))

    def groups(self) -> Iterator[_Group]:
        """Its group, if it has one."""
        if names := [term.name for term in self.any_of + self.all_of]:
            name = " / ".join(names[:_NAMED_TERMS]) + " …" * (len(names) > _NAMED_TERMS)
            yield _Group(self.label or name, tuple(self.any_of), tuple(self.all_of), self.limit)
        elif self.limit and not self.label:
            raise ValueError(
                f"line {self.first_line}: @{self.limit} has no words to limit;"
                " put it directly under them, with no empty line between"
            )


def _mark(line: str) -> str:
    return unicodedata.normalize("NFKC", line[:1])


def _section(line: str) -> str:
    heading = _HEADING.fullmatch(line)
    name = re.sub("[ -]", "_", _plain(heading[1])) if heading else ""
    return name if name in (_GLOBAL, _GROUPS) else ""


def _distinct(groups: Iterable[_Group]) -> tuple[_Group, ...]:
    """Posts are counted against a limit by the group's name, so no two may share one."""
    named: dict[str, _Group] = {}
    copies: dict[str, int] = {}
    for group in groups:
        name = group.name
        while name in named:
            copies[group.name] = copies.get(group.name, 1) + 1
            name = f"{group.name} ({copies[group.name]})"
        named[name] = replace(group, name=name)
    return tuple(named.values())


def _labelled_term(line: str) -> _Term:
    text, *label = _ARROW.split(line, maxsplit=1)
    term = _term(text)
    return replace(term, name="".join(label).strip() or term.name)


def _term(text: str) -> _Term:
    text = text.strip()
    if not text:
        raise ValueError("an empty term would match every title; write a word or remove it")
    if _mark(text) != "/":
        return _Term(text, text, _plain(text))
    if not (pattern := _PATTERN.fullmatch(text)):
        raise ValueError(f"{text} starts a pattern but does not end it; write it as /pattern/")
    try:
        return _Term(text, text, _compile(pattern[1]))
    except (re.error, OverflowError) as error:
        raise ValueError(
            f"{text} is not a valid pattern ({getattr(error, 'msg', error)});"
            " correct it, or put \\ before a mark that is meant as text"
        ) from error


def _compile(pattern: str) -> re.Pattern[str]:
    """For folded titles. Folding turns （ into (, which must stay text."""
    pattern = _ESCAPE_OR_TEXT.sub(lambda m: re.escape(fold(m[1])) if m[1] else m[0], pattern)
    pattern = _ESCAPE_OR_SET.sub(lambda m: _BOUNDARIES.get(m[0], m[0]), pattern)
    return re.compile(pattern, re.IGNORECASE)


def _plain(text: str) -> str:
    return " ".join(fold(text).split())
