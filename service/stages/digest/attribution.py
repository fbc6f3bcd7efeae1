"""Checks a sentence about several items, each stretch against the item that it tells of. Pure.

Against all of them at once, one item's figure or deed would pass as another's.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import pairwise

from prompts.brief import Brief
from prompts.digest import SENTENCE_LENGTH
from service.common.titles import fold, terms
from service.common.words import any_of
from service.grounding.check import Violation, check
from service.grounding.markup import links_in, markup_in
from service.grounding.quotations import QUOTED
from service.grounding.sentences import breaks_off
from service.grounding.text import is_chinese
from service.store.evidence import Snippet

CONNECTIVE = re.compile(
    r"(?i) *(?:与此同时|同时|此外|另外|另一方面|另有|而|值得(?:关注|注意)的是"
    rf"|{any_of('meanwhile separately elsewhere while whereas')}"
    r"|on the [a-z]+ (?:side|front)|in other news)[，, ]*"
)
"""It leads from one item to another, and states nothing."""
_BREAK = re.compile(
    rf"(?P<quoted>{QUOTED})|[，；;]|[,:：](?!\d)|(?= (?:while|whereas|but|as|because|after) )"
    r"|(?P<listing>、|(?= and ))"
)
_DATELINE = re.compile(r"(?:\d+月)?\d+日\D{0,3}，")
_AND = re.compile(f"[和与及、]|{any_of('and')}")
_EACH = re.compile(f"[均都各]|{any_of('both each')}")
_CAUSE = re.compile(rf" *(?:受|由于|因为|得益于|{any_of(['because', 'due to', 'thanks to'])})")
_EFFECT = re.compile(
    f" *(?:因此|从而|导致|引发|带动|推动|促使|{any_of('so because causing prompting forcing')})"
)
# In bytes. What is shorter is a name in a list, and no clause.
_SHORTEST_CLAUSE = 20
# Fewer of another item's words may be chance.
_BORROWED_WORDS = 4
FINE_IN_A_PHRASE = ("restated", "unfinished")
"""A stretch or a key point may repeat its headline, and needs no full stop."""


@dataclass(frozen=True, eq=False)
class Material:
    """All that may be said of one item."""

    headlines: tuple[str, ...]
    evidence: tuple[Snippet, ...]

    @cached_property
    def subject(self) -> set[str]:
        return _words(" ".join(self.headlines))

    @cached_property
    def words(self) -> set[str]:
        return self.subject | _words(" ".join(f"{s.title} {s.text}" for s in self.evidence))

    def may_be_in(self, sentence: str) -> bool:
        """A translation need share no word."""
        is_foreign = is_chinese(self.headlines[0]) != is_chinese(sentence)
        return is_foreign or not self.words.isdisjoint(_words(sentence))


@dataclass
class _Stretch:
    about: Sequence[Material]
    """Empty while no clause has named an item."""
    clauses: list[str]


def judge(
    sentence: str, numbers: Collection[int], items: Sequence[Material], today: date
) -> tuple[tuple[int, ...], list[str]]:
    """Those of the cited items, counted from 1, that it tells of; and its faults."""
    real = {n for n in numbers if 0 < n <= len(items)}
    cites = tuple(n for n in sorted(real) if items[n - 1].may_be_in(sentence))
    if not cites or real != {*numbers}:
        return (), ["it does not cite the items that it tells of"]
    if breaks_off(sentence) or len(sentence) > SENTENCE_LENGTH:
        return cites, ["it is too long, or cut off"]
    if marks := [*links_in(sentence), *markup_in(sentence)]:
        return cites, [f"the link or markup “{mark}” is not allowed" for mark in marks]
    cited = [items[n - 1] for n in cites]
    stretches = _stretches(sentence, cited)
    rivals = [one.words if one in cited else one.subject for one in items]
    faults = [f for s in stretches for f in _faults(s.clauses, s.about or cited, rivals, today)]
    for one, then in pairwise(stretches):
        if _CAUSE.match(one.clauses[-1].lower()) or _EFFECT.match(then.clauses[0]):
            faults.append("nothing says that one of these items caused the other")
    return cites, faults


def _stretches(sentence: str, cited: Sequence[Material]) -> list[_Stretch]:
    """As a reader takes it: a clause goes on about the same item until it names another."""
    found: list[_Stretch] = []
    for clause, is_fresh in _clauses(sentence):
        is_open = bool(found) and not found[-1].about
        about = _named_in(clause, cited, is_fresh or is_open)
        if is_open:
            found[-1].about = about
        elif not found or (about != found[-1].about if about else is_fresh):
            found.append(_Stretch(about, []))
        found[-1].clauses.append(clause)
    return found


def _clauses(sentence: str) -> Iterator[tuple[str, bool]]:
    """Without connectives; each with whether a reader would expect a new subject there."""
    start, is_fresh = 0, True
    for mark in (*_BREAK.finditer(sentence), None):
        end = mark.end() if mark else len(sentence)
        clause = sentence[start:end]
        is_short = len(clause.encode()) < _SHORTEST_CLAUSE
        if mark and (mark["quoted"] or (mark["listing"] is not None and is_short)):
            continue
        if joint := CONNECTIVE.match(clause):
            clause, is_fresh = f" {clause[joint.end() :]}", True
        if clause.strip():
            yield clause, is_fresh or bool(_DATELINE.fullmatch(clause))
            is_fresh = clause.endswith(("；", ";"))
        start = end


def _named_in(clause: str, cited: Sequence[Material], is_fresh: bool) -> list[Material]:
    """By the words that only one of them has. The first such word is the clause's subject."""
    said, text = _words(clause), fold(clause)
    places = {}
    for one in cited:
        own = said & (one.words if is_fresh else one.subject)
        if own := own.difference(*(other.words for other in cited if other is not one)):
            places[one] = min(map(text.find, own))
    named = sorted(places, key=places.__getitem__)
    is_shared = named and _AND.search(text, places[named[0]], places[named[-1]])
    return named if is_shared else named[:1]


def _faults(
    clauses: Sequence[str], about: Sequence[Material], rivals: Sequence[set[str]], today: date
) -> Iterator[str]:
    """`rivals` are the words of each item in the section."""
    text = "".join(clauses).strip(" ，,、；;")
    found = _violations(text, about, today)
    if len(about) > 1 and _EACH.search(text):
        found += (v for one in about for v in _violations(text, [one], today) if v.kind == "number")
    yield from map(str, found)
    lacking = _words(text).difference(*(one.words for one in about))
    if any(len(lacking & words) >= _BORROWED_WORDS for words in rivals):
        yield "it takes from an item that it does not name or cite"


def _violations(text: str, about: Sequence[Material], today: date) -> list[Violation]:
    headlines = [headline for one in about for headline in one.headlines]
    # By its evidence, the check knows a translation.
    evidence = [
        snippet
        for one in about
        for snippet in one.evidence or [Snippet(title=one.headlines[0], text="", url="", site="")]
    ]
    brief = Brief(summary=text or "…", sources=tuple(range(1, len(evidence) + 1)))
    return [v for v in check(brief, evidence, headlines, today) if v.kind not in FINE_IN_A_PHRASE]


def _words(text: str) -> set[str]:
    """No figures: where those belong is what is in question."""
    return {term for term in terms(re.sub(r"\d[\d.]*[万亿]?\w?", " ", text)) if len(term) > 1}
