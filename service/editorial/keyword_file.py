"""Reads the lines of TrendRadar's frequency_words.txt."""

import re
import unicodedata
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from pathlib import Path

from service.common.reasons import Invalid, Reason, Text, phrase, words_of
from service.common.snapshot import content_of, word_cache
from service.editorial.terms import (
    Group,
    Term,
    TermReader,
    distinct,
    doubt_about,
    mark_of,
    plain,
    quoted,
)

_MAX_BYTES = 1024 * 1024
_NAMED_TERMS = 3
_GLOBAL, _GROUPS = "GLOBAL_FILTER", "WORD_GROUPS"
_SECTIONS = {"globalfilter": _GLOBAL, "wordgroups": _GROUPS}
_TERM_MARKS = ("!", "+", "/")
_HEADING = re.compile(r"[\[［].*[\]］]|[\[［【〔〖][^\]］】〕〗]*[\]］】〕〗]")
_LABELLED = re.compile(r"([^#＃\]］】〕〗」』:：]*[\]］】〕〗」』:：]+|\W?[A-Z]+_[A-Z]+\s)\s*(.*)")
_EXCLUDING = re.compile(
    "(全局)?(过滤|排除|屏蔽|黑名单)(关键[词字]|词|列表|名单|区)?"
    "|(global)?(exclude|exclusion|filter|blacklist|blocklist)(words|s)?"
)
_ARROW = re.compile("[=＝][>＞》]")
_ONE_A_LINE = phrase("write one word a line, or a phrase as /phrase/")
_INVISIBLE = re.compile("[\ufeff\u200b]")


@dataclass(frozen=True)
class KeywordFile:
    exclusions: tuple[Term, ...]
    groups: tuple[Group, ...]
    faults: dict[int, Text]
    """By line. These lines are left out."""
    doubts: dict[int, Text]
    """By line. These are read as written, though that is hardly what was meant."""


def at_line(number: int, cause: Text) -> Reason:
    return phrase("line {n}: {cause}", n=number, cause=cause)


def read_text(path: Path) -> str:
    """Raises ValueError, naming the file and the cause."""
    try:
        if len(data := content_of(path)) > _MAX_BYTES:
            raise Invalid(
                "{path}: larger than 1 MB, which is too much for a keyword file", path=path
            )
        if "\0" not in (text := data.decode("utf-8-sig")):
            return text
    except OSError as error:
        raise Invalid("{path}: cannot be read: {cause}", path=path, cause=error.strerror) from error
    except UnicodeDecodeError:
        pass
    raise Invalid("{path}: not UTF-8 text; save it as UTF-8", path=path)


@word_cache(32)  # channels share files
def read_lines(text: str) -> KeywordFile:
    reader = _Reader()
    for number, line in enumerate([*_INVISIBLE.sub("", text).splitlines(), ""], 1):
        reader.read(line.strip(), number)
    faults, doubts = (dict(sorted(notes.items())) for notes in (reader.faults, reader.doubts))
    return KeywordFile(tuple(reader.exclusions), distinct(reader.groups), faults, doubts)


@dataclass
class _Block:
    """The lines between two empty ones."""

    label: str = ""
    tag: Term | None = None
    """A label such as 【独家】 is a word too, as titles have such tags."""
    any_of: list[Term] = field(default_factory=list)
    all_of: list[Term] = field(default_factory=list)
    limit: int | None = None
    limit_line: int = 0
    first_line: int = 0


class _Reader:
    def __init__(self) -> None:
        self.exclusions: list[Term] = []
        self.groups: list[Group] = []
        self.faults: dict[int, Text] = {}
        self.doubts: dict[int, Text] = {}
        self._terms, self._section, self._block = TermReader(), _GROUPS, _Block()

    def read(self, line: str, number: int) -> None:
        label, rest = _label_and_rest(line)
        if (section := _section(label)) or not line:
            self._end_block()
            self._section = section or self._section
            if _letters(rest):
                self._read_word(rest, number)
        else:
            self._read_word(line, number)

    def _read_word(self, line: str, number: int) -> None:
        if mark_of(line) != "#":
            try:
                self._add(line, number)
            except ValueError as error:
                self.faults[number] = words_of(error)

    def _add(self, line: str, number: int) -> None:
        mark = mark_of(line)
        self._block.first_line = self._block.first_line or number
        if doubt := self._doubt_about_label(line, number):
            self.doubts[number] = doubt
        if mark == "!":
            self.exclusions.append(self._term(line[1:], number))
        elif self._section == _GROUPS:
            self._add_to_group(line, number)
        elif mark in ("+", "@"):
            raise Invalid(
                "{word} belongs in a group; put [WORD_GROUPS] above the groups", word=quoted(line)
            )
        else:
            self.exclusions.append(self._term(line, number))

    def _doubt_about_label(self, line: str, number: int) -> Text:
        label, rest = _label_and_rest(line)
        if mark_of(line) in _TERM_MARKS:
            return ""
        if _HEADING.fullmatch(label) and (
            meant := get_close_matches(_letters(label), _SECTIONS, 1, 0.8)
        ):
            template = "{label} starts no section; write [{section}]"
            return phrase(template, label=quoted(label), section=_SECTIONS[meant[0]])
        is_label = number == self._block.first_line or not label.isalnum()
        if is_label and self._section == _GROUPS and _EXCLUDING.fullmatch(plain(_letters(label))):
            template = "{label} excludes nothing, and lets its words in; write [{section}]"
            return phrase(template, label=quoted(label), section=_GLOBAL)
        if rest and mark_of(line) == "[" and not _ARROW.match(rest):
            template = "{word} is read as one word; put {label} on a line of its own"
            return phrase(template, word=quoted(line), label=quoted(label))
        return ""

    def _add_to_group(self, line: str, number: int) -> None:
        block, mark, heading = self._block, mark_of(line), _HEADING.fullmatch(line)
        if heading and number == block.first_line:
            block.label = line[1:-1].strip()
            block.tag = None if mark == "[" else self._terms.read(line)
        elif mark == "+":
            block.all_of.append(self._term(line[1:], number))
        elif mark == "@":
            if not re.fullmatch(r"\s*\d{1,9}", line[1:]):
                raise Invalid(
                    "{word} is not a limit; write a whole number, as in @5", word=quoted(line)
                )
            # As in TrendRadar, @0 sets no limit.
            block.limit, block.limit_line = int(line[1:]) or None, number
        else:
            if heading and mark == "[":
                template = "{word} is read as a word; to name a group, put an empty line above"
                self.doubts.setdefault(number, phrase(template, word=quoted(line)))
            block.any_of.append(self._term(line, number))

    def _term(self, line: str, number: int) -> Term:
        text, *label = _ARROW.split(line, maxsplit=1)
        term = self._terms.read(text)
        if doubt := doubt_about(text, _ONE_A_LINE):
            self.doubts.setdefault(number, doubt)
        return replace(term, name=name) if (name := "".join(label).strip()) else term

    def _end_block(self) -> None:
        block, self._block = self._block, _Block()
        if block.tag and block.all_of and not block.any_of:
            self.doubts[block.first_line] = phrase(
                "{word} is read as the group's name; put + before it if titles must have it",
                word=quoted(block.tag.text),
            )
        elif block.tag:
            block.any_of.append(block.tag)
        if names := [term.name for term in block.any_of + block.all_of]:
            name = block.label or " / ".join(names[:_NAMED_TERMS]) + " …" * (
                len(names) > _NAMED_TERMS
            )
            self.groups.append(Group(name, tuple(block.any_of), tuple(block.all_of), block.limit))
        elif block.limit and not block.label:
            self.faults[block.limit_line] = phrase(
                "@{n} has no words to limit;"
                " put it directly under them, with no empty line between",
                n=block.limit,
            )


def _label_and_rest(line: str) -> tuple[str, str]:
    """A label ends at a bracket or a colon, or looks like a section. Else it is the whole line."""
    labelled = _LABELLED.fullmatch(line)
    return (labelled[1].strip(), labelled[2]) if labelled else (line, "")


def _section(line: str) -> str:
    """In any brackets, or with one of them missing, and before any comment."""
    if mark_of(line) in _TERM_MARKS or re.fullmatch(r"[^\W_]+( \w+)?", line):
        return ""
    return _SECTIONS.get(_letters(line), "")


def _letters(line: str) -> str:
    return re.sub(r"#.*|[\W_]", "", unicodedata.normalize("NFKC", line)).lower()
