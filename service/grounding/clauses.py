"""Reads a text as clauses of weighed words."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property, lru_cache
from itertools import pairwise
from math import log

from service.common.titles import HAN, STOP_WORDS, has_chinese
from service.grounding.dates import Moment, moments_in
from service.grounding.gazetteer import gazetteer
from service.grounding.quantities import Quantity, quantities_in, with_figures
from service.grounding.senses import opposite, sense_of, stem
from service.grounding.sentences import sentences
from service.grounding.stances import DENIED, DONE, PENDING, Stance
from service.grounding.text import plain

_BREAK = re.compile(
    rf"[;!?。【】|]|[,:](?!\d)|(?<!\d)[,:]|(?<=[{HAN}]) (?=[{HAN}])"
    r"|(?= (?:but|while|after|although|because|and (?:it|he|she|they|the)) )"
)
# jieba divides these at will: 中方向白方 has a 方向.
_PARTY = re.compile(rf"[{HAN}]某某?|[中白伊巴缅朝印校院厂店警官军资]方(?![面式案法])")
# Its tags for particles, conjunctions, prepositions, pronouns and the like.
_GRAMMAR = "ucpryeoqkf"
_ENGLISH_GRAMMAR = STOP_WORDS | set(
    "said say says also been had not no but after about than their they he she his her we our"
    " which who would could may can into over more some all now".split()
)
_COMPARISON = re.compile("[比较最更偏略越变]")
_NEGATED = re.compile(r"(?:[不未无]|没有?|not )[予再能会见获]?$")
_CACHED_TEXTS = 64

Span = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Word:
    text: str
    start: int
    """In its sentence."""
    tag: str
    """jieba's part of speech: `v` starts a verb's, and `n` a noun's."""
    weight: float
    """From 0 for grammar to 1 for a rare word."""
    keys: frozenset[str]
    """What it is looked up by: pairs of characters, a stem, a value or a known name."""
    sense: str = ""
    figure: Quantity | Moment | None = None
    is_unknown: bool = False
    """To jieba's dictionary, as every Latin word of a Chinese sentence is."""

    @property
    def is_known(self) -> bool:
        """To the gazetteer."""
        return any(key[0] == "=" for key in self.keys)

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def span(self) -> Span:
        return self.start, self.end


@dataclass(frozen=True, eq=False)
class Clause:
    sentence: str
    """Plain."""
    start: int
    text: str
    words: tuple[Word, ...]

    @cached_property
    def index(self) -> dict[str, list[int]]:
        """Where each key and sense stands. Characters are listed apart from jieba's words."""
        places = defaultdict(list)
        for word in self.words:
            for key in (*word.keys, word.sense):
                if key and not has_chinese(key[0]):
                    places[key].append(word.start)
        for match in re.finditer(f"(?=(([{HAN}])[{HAN}]?))", self.text):
            for key in set(match.groups()):
                places[key].append(self.start + match.start())
        return dict(places)

    def under(self, stance: Stance, reach: int) -> list[Span]:
        """So many words after each of the stance's marks."""
        return [(end, words[:reach][-1].end) for end, words in self._governed[stance] if words]

    def marks(self, stance: Stance) -> bool:
        return bool(self._governed[stance])

    def hints(self, stance: Stance) -> bool:
        return stance.hint.search(self.text) is not None

    @cached_property
    def _governed(self) -> dict[Stance, list[tuple[int, list[Word]]]]:
        def ends(stance: Stance) -> list[int]:
            return [self.start + mark.end() for mark in stance.sure.finditer(self.text)]

        # Before a noun, 将 only brings the object forward.
        words = self.words
        will = [
            w.end
            for w, then in pairwise(words)
            if w.text == "将" and then.tag[0] in "vdpt" and then.tag != "vn"
        ]
        marked = {DENIED: ends(DENIED), PENDING: ends(PENDING) + will, DONE: ends(DONE)}
        return {
            stance: [(end, [w for w in words if w.end > end and w.weight > 0.1]) for end in marks]
            for stance, marks in marked.items()
        }


@lru_cache(_CACHED_TEXTS)
def clauses_of(text: str, written: date) -> tuple[Clause, ...]:
    parts = (with_figures(plain(sentence)) for sentence in sentences(text))
    return tuple(clause for part in parts for clause in _clauses(part, written))


def _clauses(sentence: str, written: date) -> Iterator[Clause]:
    words = sorted(_words(sentence, written), key=lambda word: word.start)
    starts = [0, *(mark.end() for mark in _BREAK.finditer(sentence))]
    for start, end in zip(starts, [*starts[1:], len(sentence)], strict=True):
        if inside := [
            _in_context(w, sentence[start : w.start]) for w in words if start <= w.start < end
        ]:
            yield Clause(sentence, start, sentence[start:end], tuple(inside))


def _in_context(word: Word, before: str) -> Word:
    """比去年多 is a rise, though 多 alone is not; and 不允许 is a ban."""
    sense = word.sense
    may_compare = len(word.text) < 3 and word.tag[0] != "n" and word.text not in ("最多", "最少")
    if may_compare and not (sense or word.figure) and _COMPARISON.search(before + word.text[0]):
        sense = sense_of(f"较{word.text[-1]}")
    if opposite(sense) and _NEGATED.search(before):
        sense = opposite(sense)
    return word if sense == word.sense else replace(word, sense=sense)


def _words(sentence: str, written: date) -> Iterator[Word]:
    """Dates, figures and known names first. Each is blanked out for what follows."""
    moments, rest = moments_in(sentence, written)

    def take(span: Span, tag: str, key: str, figure: Quantity | None = None) -> Word:
        nonlocal rest
        start, end = span
        rest = rest[:start] + "_" * (end - start) + rest[end:]
        return Word(sentence[start:end], start, tag, 1, frozenset([key]), figure=figure)

    for moment in moments:
        finest = next((n for n in ("hour", "day", "month", "year") if n in moment.fields), "")
        key = f"@{finest} {moment.fields.get(finest, moment.text)}"
        yield Word(moment.text, moment.start, "t", 1, frozenset([key]), figure=moment)
    for quantity in quantities_in(rest):
        if quantity.casual:
            yield Word(quantity.text, quantity.span[0], "m", 0, frozenset(), figure=quantity)
        else:
            yield take(
                quantity.span,
                "m",
                f"#{(quantity.value * (10 if quantity.text.endswith('成') else 1)).normalize()}",
                quantity,
            )
    known = gazetteer()
    for name in known.pattern.finditer(rest):
        if len(entries := known.entries[name[0]]) == 1 and name[0][0] not in "对赴访":
            yield take(name.span(), "nr", f"={min(entries)}")
    for party in _PARTY.finditer(rest):
        yield take(party.span(), "nr", party[0][:2])
    for match in re.finditer(r"[a-z][a-z\d]*", rest):
        word = match[0]
        weight = float(word not in _ENGLISH_GRAMMAR and len(word) > 1)
        yield Word(
            word,
            match.start(),
            "eng",
            weight,
            frozenset([stem(word)]),
            sense_of(word),
            is_unknown=has_chinese(rest),
        )
    if has_chinese(rest):
        yield from _chinese_words(rest)


def _chinese_words(text: str) -> Iterator[Word]:
    import rjieba

    end = 0
    for word, tag in rjieba.tag(text):
        start, end = end, end + len(word)
        if has_chinese(word):
            # 1 up to a frequency of 1,800 in jieba's dictionary, such as 赔偿's; 0.4 for 表示.
            rarity = min(1, max(0.15, (11.5 - log(rjieba.suggest_freq(word))) / 4))
            share = 0 if tag[0] in _GRAMMAR else 0.6 if len(word) == 1 or tag[0] == "d" else 1
            pairs = frozenset(word[at : at + 2] for at in range(max(1, len(word) - 1)))
            sense = sense_of(word, by_character=tag[0] in "vadx" and len(word) < 4)
            yield Word(
                word, start, tag, rarity * share, pairs, sense, is_unknown=not rjieba.has_word(word)
            )
