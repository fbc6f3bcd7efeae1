"""Finds the stories of a roundup by its headings, and leaves an article with subheadings whole.

A roundup's headings are headlines, its sections have little in common, and its title says what it
is, or is about only some of them.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import permutations
from statistics import fmean

from scrapers.boilerplate import Entry
from scrapers.columns import clauses_of, names_a_column
from scrapers.item import Part
from scrapers.text import Paragraph, one_line, running_text

_MOST_PARTS = 30
_TEXT_LENGTH = 500
_LONGEST_HEADING = 160
# In Chinese characters, of which a word is two. A short one must be borne out by its text.
_SHORT_HEADLINE, _FULL_HEADLINE = 6, 10
_ECHOED_FROM = 0.3
_NAMED_FROM, _RESTATED_FROM = 0.3, 0.6
_LEAST_FOR_A_PATTERN = _LEAST_TERMS = 3
# General roundups measure about 0.02, and most articles over 0.2. A trade's news lies between.
_UNRELATED_BELOW, _ONE_FIELD_BELOW = 0.1, 0.2

_NUMBERING = re.compile(
    r"^\W*?(?:\d{1,2}(?:[.)](?!\d)|[、）丨｜|])|0\d\s|[一二三四五六七八九十]{1,2}、)\s*"
)
_ADVERT = re.compile(r"^\W*(?:sponsor(?:ed)?|广告|赞助|推广)\W|\(sponsor(?:ed)?\)", re.IGNORECASE)
_COMMA = re.compile(r"[,，、;；]")
_UNIT = re.compile(r"([\u3400-\u9fff])|[^\W\u3400-\u9fff]+")
_WORD = re.compile(r"[^\W\d_\u3400-\u9fff]{3,}")
_PAIR = re.compile(r"(?=([\u3400-\u9fff]{2}))")
_STEM_LENGTH = 5
_COMMON = frozenset(
    "about after also and are been but can for from had has have her his how into its more new not"
    " now one our out over said says than that the their they this was were what when which who"
    " why will with would you your".split()
)


def parts_of(entries: Sequence[Entry]) -> list[tuple[Part, ...]]:
    """Each entry's stories; none unless it is a roundup."""
    headings = {(entry.title, p.text) for entry in entries for p in entry.paragraphs if p.level}
    # One that comes back in each issue is the column's own, such as `From our shop`.
    fixtures = {text for text, n in Counter(text for _, text in headings).items() if n > 1}
    return [_stories(entry, fixtures) for entry in entries]


def _stories(entry: Entry, fixtures: set[str]) -> tuple[Part, ...]:
    # Stories may stand under rubrics, or have subheadings of their own.
    for level in sorted({p.level for p in entry.paragraphs} - {0}):
        sections = [s for s in _sections(entry.paragraphs, level) if s.heading not in fixtures]
        stories = tuple(filter(_is_story, sections))
        if 2 * len(stories) > len(sections) and _is_roundup(entry.title, stories[:_MOST_PARTS]):
            return stories[:_MOST_PARTS]
    return ()


def _sections(paragraphs: Sequence[Paragraph], level: int) -> Iterator[Part]:
    """Each ends at the next heading that is not below its own."""
    ends = [n for n, paragraph in enumerate(paragraphs) if 0 < paragraph.level <= level]
    for start, end in zip(ends, [*ends[1:], None], strict=True):
        if paragraphs[start].level == level:
            text = running_text(p.text for p in paragraphs[start + 1 : end] if p.unlinked)
            yield Part(_NUMBERING.sub("", paragraphs[start].text), one_line(text, _TEXT_LENGTH))


def _is_story(section: Part) -> bool:
    heading = section.heading
    if not section.text or len(heading) > _LONGEST_HEADING or _ADVERT.search(heading):
        return False
    weight = sum(1 if han else 2 for han in _UNIT.findall(heading))
    if weight < _SHORT_HEADLINE or heading.endswith(("?", "？", ":", "：", "。")):
        return False
    return weight >= _FULL_HEADLINE or _share(heading, section.text) >= _ECHOED_FROM


def _is_roundup(title: str, stories: Sequence[Part]) -> bool:
    if len(stories) < 2:
        return False
    is_long = len(stories) >= _LEAST_FOR_A_PATTERN
    named = {_named(clause, stories, _NAMED_FROM) for clause in clauses_of(title)} - {None}
    if len(named) > 1 or names_a_column(title):
        return _kinship(stories) < (_ONE_FIELD_BELOW if is_long else _UNRELATED_BELOW)
    return is_long and _heads_only_some(title, stories) and _kinship(stories) < _UNRELATED_BELOW


def _heads_only_some(title: str, stories: Sequence[Part]) -> bool:
    """It repeats a story's headline or two, and the other stories do not touch on it."""
    named = {p: _named(p, stories, _RESTATED_FROM) for p in (title, *_COMMA.split(title))}
    if not any(story and len(_terms(phrase)) >= _LEAST_TERMS for phrase, story in named.items()):
        return False
    rest = [_share(title, f"{s.heading} {s.text}") for s in stories if s not in named.values()]
    return bool(rest) and fmean(rest) < _UNRELATED_BELOW


def _named(clause: str, stories: Sequence[Part], least: float) -> Part | None:
    best = max(stories, key=lambda story: _share(clause, story.heading))
    return best if _share(clause, best.heading) >= least else None


def _kinship(stories: Sequence[Part]) -> float:
    """The share of a heading's terms that another story uses, on average."""
    terms = [(_terms(s.heading), _terms(f"{s.heading} {s.text}")) for s in stories]
    return fmean(
        len(one[0] & other[1]) / (len(one[0]) or 1) for one, other in permutations(terms, 2)
    )


def _share(words: str, text: str) -> float:
    wanted = _terms(words)
    return len(wanted & _terms(text)) / (len(wanted) or 1)


def _terms(text: str) -> set[str]:
    words = set(_WORD.findall(text.lower())) - _COMMON
    return {*(word.removesuffix("s")[:_STEM_LENGTH] for word in words), *_PAIR.findall(text)}
