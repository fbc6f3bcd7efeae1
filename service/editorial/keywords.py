"""Words and patterns that let an event in or keep it out, as in TrendRadar's keyword files."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from service.common.reasons import Invalid, at_key
from service.common.snapshot import word_cache
from service.editorial.keyword_file import at_line, read_lines, read_text
from service.editorial.patterns import Allowance, Pattern, shared_patterns
from service.editorial.terms import Group, Sought, Term, TermReader, distinct, plain

_SECONDS_AN_EVENT = 1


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
    undecided: str = ""
    """The pattern that took too long, where the verdict depends on it."""


@dataclass(frozen=True)
class Keywords:
    """`Keywords()` lets everything in."""

    exclusions: tuple[Term, ...] = ()
    groups: tuple[Group, ...] = ()

    @classmethod
    def parse(cls, text: str) -> "Keywords":
        """Read a frequency_words.txt. Raises ValueError, naming the line and the fix."""
        file = read_lines(text)
        for number, fault in file.faults.items():
            raise Invalid("{cause}", cause=at_line(number, fault))
        return cls(file.exclusions, file.groups)

    @classmethod
    def of(cls, include: Sequence[str], exclude: Sequence[str]) -> "Keywords":
        """From plain words and /patterns/. Raises ValueError, naming the term."""
        return cls(_terms(tuple(exclude)), _groups(tuple(include)))

    def __or__(self, other: "Keywords") -> "Keywords":
        return Keywords(self.exclusions + other.exclusions, distinct(self.groups + other.groups))

    def judge(self, titles: Sequence[str]) -> Verdict:
        """One title excludes the event, or includes it by matching a whole group."""
        return Screen(self, Allowance(_SECONDS_AN_EVENT)).judge(titles)

    @cached_property
    def _index(self) -> "_Index":
        return _Index(self)


def read_keywords(path: Path) -> Keywords:
    """Raises ValueError, naming the file and the cause."""
    text = read_text(path)
    try:
        return Keywords.parse(text)
    except ValueError as error:
        raise Invalid("{cause}", cause=at_key(path, error)) from error


class Screen:
    """Keywords at work on many events, within one allowance of time."""

    def __init__(self, keywords: Keywords, allowance: Allowance) -> None:
        self.given_up: set[str] = set()
        """The patterns that took too long."""
        self._keywords, self._allowance = keywords, allowance
        self._verdicts: dict[frozenset[str], Verdict] = {}

    def judge(self, titles: Sequence[str]) -> Verdict:
        """The same each time that it is asked."""
        if not self._keywords.exclusions and not self._keywords.groups:
            return Verdict()
        if (key := frozenset(titles)) not in self._verdicts:
            self._verdicts[key] = self._decide(list(map(plain, titles)))
        return self._verdicts[key]

    def _decide(self, titles: Sequence[str]) -> Verdict:
        index = self._keywords._index
        searches = [index.patterns.search(title, self._allowance) for title in titles]
        unfinished = [search for search in searches if search.slow]
        self.given_up.update(search.slow for search in unfinished)
        found: list[set[Sought]] = [
            {*index.words_in(t), *s.found} for t, s in zip(titles, searches, strict=True)
        ]
        if term := index.exclusion(found):
            return Verdict(excluded=term.text)
        may_be_excluded = any(search.tried < index.excluding_patterns for search in unfinished)
        if not may_be_excluded and (group := index.group(found)):
            return Verdict(group=group.name, limit=group.limit)
        if unfinished:
            return Verdict(undecided=unfinished[0].slow)
        return Verdict(unmatched=bool(self._keywords.groups))


class _Index:
    """Goes from a title to its terms, so that the cost does not grow with the number of words."""

    def __init__(self, keywords: Keywords) -> None:
        self._exclusions, self._groups = keywords.exclusions, keywords.groups
        self._excluding: dict[Sought, int] = {}
        for place, term in enumerate(keywords.exclusions):
            self._excluding.setdefault(term.sought, place)
        self._including: defaultdict[Sought, list[int]] = defaultdict(list)
        for place, group in enumerate(keywords.groups):
            for term in group.any_of + group.all_of:
                self._including[term.sought].append(place)
        sought = self._excluding | self._including
        self._lengths: defaultdict[str, set[int]] = defaultdict(set)
        """Of the words that start with each character."""
        for word in (word for word in sought if isinstance(word, str)):
            self._lengths[word[:1]].add(len(word))
        self.patterns = shared_patterns(tuple(p for p in sought if isinstance(p, Pattern)))
        self.excluding_patterns = sum(isinstance(p, Pattern) for p in self._excluding)
        """They come first."""

    def words_in(self, title: str) -> Iterable[str]:
        for start, character in enumerate(title):
            for length in self._lengths.get(character, ()):
                word = title[start : start + length]
                if word in self._including or word in self._excluding:
                    yield word

    def exclusion(self, found: Iterable[set[Sought]]) -> Term | None:
        places = [
            self._excluding[s] for in_title in found for s in in_title if s in self._excluding
        ]
        return self._exclusions[min(places)] if places else None

    def group(self, found: Iterable[set[Sought]]) -> Group | None:
        places = [
            place
            for in_title in found
            for place in {place for s in in_title for place in self._including.get(s, ())}
            if _matches(self._groups[place], in_title)
        ]
        return self._groups[min(places)] if places else None


def _matches(group: Group, found: set[Sought]) -> bool:
    """One of its terms is among those found."""
    if not group.all_of:
        return True
    return all(term.sought in found for term in group.all_of) and (
        not group.any_of or any(term.sought in found for term in group.any_of)
    )


@word_cache(64)  # channels share lists, and each is read to check it and again to use it
def _terms(texts: tuple[str, ...]) -> tuple[Term, ...]:
    return tuple(map(TermReader().read, texts))


@word_cache(64)
def _groups(texts: tuple[str, ...]) -> tuple[Group, ...]:
    return distinct(Group(term.name, (term,)) for term in _terms(texts))
