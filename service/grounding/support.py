"""What the headlines and the cited evidence allow a brief to say."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from itertools import pairwise

from prompts.brief import says_nothing
from service.grounding.alignment import Alignment
from service.grounding.calendar import Fields, known_moments, unsupported_moments
from service.grounding.clauses import Clause, clauses_of
from service.grounding.dates import Moment, fields_of
from service.grounding.doubts.doubt import Doubt
from service.grounding.doubts.invention import unsupported
from service.grounding.doubts.naming import unknown_name
from service.grounding.doubts.rivals import misattached_figure, reversed_direction
from service.grounding.doubts.roles import swapped_roles
from service.grounding.doubts.stance import added_denial, lost_denial, lost_hedge
from service.grounding.gazetteer import gazetteer
from service.grounding.harm import affirmed, unsupported_harm
from service.grounding.markup import links_in, markup_in
from service.grounding.names import unfound_names
from service.grounding.numbers import is_stated, is_worked_out
from service.grounding.quantities import Quantity
from service.grounding.quotations import unfound_quotations
from service.grounding.rumours import tells_of_a_rumour, without_rumours
from service.grounding.text import is_chinese, plain, squashed, visible
from service.store.evidence import Snippet

_BY_WORDS = (lost_denial, lost_hedge, misattached_figure, swapped_roles)
_SMALL = 12
_ARITHMETIC = re.compile(
    "[上下]调|[比较多少差共余另增减涨跌升降缩延高低]|合计|累计|[尚仍还]有|超[员载出]|落后|领先|流失"
    r"|\b(?:total|than|by|more|fewer|another|other|remaining|combined)\b"
)


class Support:
    """The evidence, read once for all of a brief's sentences."""

    def __init__(
        self, cited: Sequence[Snippet], headlines: Sequence[str], today: date, in_chinese: bool
    ) -> None:
        originals = dict.fromkeys(
            [(headline, today) for headline in headlines]
            + [(text, s.published or today) for s in cited for text in (s.title, s.text, s.site)]
        )
        self.text = "\n".join(plain(text) for text, _ in originals)
        self._today = today
        foreign = [is_chinese(s.title + s.text) != in_chinese for s in cited]
        self._translated, self._partly_translated = bool(cited) and all(foreign), any(foreign)
        self._written = " | ".join(visible(text) for text, _ in originals)
        self._named = gazetteer().named_in(self._written)
        self._clauses: list[Clause] = []
        self._moments: list[Fields] = [fields_of(s.published) for s in cited if s.published]
        for text, written in originals:
            self._clauses += (clauses := clauses_of(text, written))
            self._moments += known_moments(_moments(clauses), plain(text), written)
        self._copies = {squashed(clause.text) for clause in self._clauses}
        self._faults: dict[tuple[str, bool], list[tuple[str, str]]] = {}
        self._alignments: dict[str, list[Alignment]] = {}
        # The sentence after a question may refute it.
        said = pairwise([*dict.fromkeys(clause.sentence for clause in self._clauses), ""])
        facts = {
            one: without_rumours(one + then * one.endswith("?"))[: len(one)] for one, then in said
        }
        self._told = "\n".join(facts), _quantities(self._clauses)
        figures = ((facts[c.sentence], q) for c in self._clauses for q in _quantities([c]))
        stated = [
            quantity for fact, quantity in figures if quantity.text in fact[slice(*quantity.span)]
        ]
        self._affirmed = "\n".join(facts.values()), stated

    def faults(self, sentence: str, is_reason: bool = False) -> list[tuple[str, str]]:
        """The kind and the words of each. What can be exact is checked first, by rule."""
        if (key := (sentence, is_reason)) not in self._faults:
            doubts = (doubt for doubt in self.doubts(*key) if doubt.is_fault)
            found = list(self._broken_rules(sentence))
            self._faults[key] = found or [(d.kind, d.words.strip(" ,;:。.")) for d in doubts]
        return self._faults[key]

    def doubts(self, sentence: str, is_reason: bool) -> Iterator[Doubt]:
        """Across languages only figures, known names and directions can be aligned."""
        for aligned in self._aligned(sentence):
            text = aligned.claim.text
            if says_nothing(text) or squashed(text) in self._copies:
                continue
            if not self._partly_translated:
                yield from unsupported(aligned, is_reason)
            if not self._translated:
                yield from unknown_name(aligned, self.text)
            if not aligned.fits:
                continue
            yield from reversed_direction(aligned, self._translated)
            if not self._partly_translated:
                yield from added_denial(aligned)
            if not self._translated:
                for measure in _BY_WORDS:
                    yield from measure(aligned)

    def _aligned(self, sentence: str) -> list[Alignment]:
        if sentence not in self._alignments:
            claims = clauses_of(sentence, self._today)
            self._alignments[sentence] = [Alignment(claim, self._clauses) for claim in claims]
        return self._alignments[sentence]

    def _broken_rules(self, sentence: str) -> Iterator[tuple[str, str]]:
        text, aligned = plain(sentence), self._aligned(sentence)
        # A rumour may be repeated as one, but supports nothing that is told as a fact.
        account, known = self._told if tells_of_a_rumour(text) else self._affirmed
        moments = _moments(one.claim for one in aligned)
        figures = [w.text for one in aligned for w in one.words if w.figure]
        found = {
            "link": links_in(sentence),
            "markup": markup_in(sentence),
            "number": (words for one in aligned for words in _wrong_numbers(one, known, account)),
            "harm": unsupported_harm(text, known, account),
            "date": unsupported_moments(moments, self._moments, self._today),
            "quotation": unfound_quotations(text, self.text),
            "name": unfound_names(sentence, figures, self._written, self._named, self._translated),
        }
        yield from ((kind, words) for kind, faults in found.items() for words in faults)


def _wrong_numbers(aligned: Alignment, known: Sequence[Quantity], account: str) -> Iterator[str]:
    for claim in _quantities([aligned.claim]):
        if is_stated(claim, known, affirmed(account) if claim.fates else set()):
            continue
        near = dict.fromkeys(c for best in list(aligned.fits)[:4] for c in aligned.around(best))
        # A small figure is too easily the difference of two others.
        may_be_result = claim.value > _SMALL or _ARITHMETIC.search(aligned.claim.text)
        if not (may_be_result and is_worked_out(claim, _quantities(near))):
            yield f"{claim.text} ({claim.fates[-1]})" if claim.fates else claim.text


def _quantities(clauses: Iterable[Clause]) -> list[Quantity]:
    return [w.figure for c in clauses for w in c.words if isinstance(w.figure, Quantity)]


def _moments(clauses: Iterable[Clause]) -> list[Moment]:
    return [w.figure for c in clauses for w in c.words if isinstance(w.figure, Moment)]
