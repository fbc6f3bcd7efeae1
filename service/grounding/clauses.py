"""Reads a text as clauses of weighed words."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property, lru_cache
from itertools import pairwise

from service.common.titles import HAN, has_chinese
from service.grounding.quantities import with_figures
from service.grounding.senses import opposite, sense_of
from service.grounding.sentences import sentences
from service.grounding.stances import DENIED, DONE, PENDING, Stance
from service.grounding.text import plain
from service.grounding.words import Span, Word, words_in

_BREAK = re.compile(
    rf"[;!?。【】|]|[,:](?!\d)|(?<!\d)[,:]|(?<=[{HAN}]) (?=[{HAN}])"
    r"|(?= (?:but|while|after|although|because|and (?:it|he|she|they|the)) )"
)
_COMPARISON = re.compile("[比较最更偏略越变]")
_NEGATED = re.compile(r"(?:[不未无]|没有?|not )[予再能会见获]?$")
_CACHED_TEXTS = 64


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
    words = sorted(words_in(sentence, written), key=lambda word: word.start)
    starts = [0, *(mark.end() for mark in _BREAK.finditer(sentence))]
    for start, end in zip(starts, [*starts[1:], len(sentence)], strict=True):
        inside = (word for word in words if start <= word.start < end)
        if read := tuple(_in_context(word, sentence[start : word.start]) for word in inside):
            yield Clause(sentence, start, sentence[start:end], read)


def _in_context(word: Word, before: str) -> Word:
    """比去年多 is a rise, though 多 alone is not; and 不允许 is a ban."""
    sense = word.sense
    may_compare = len(word.text) < 3 and word.tag[0] != "n" and word.text not in ("最多", "最少")
    if may_compare and not (sense or word.figure) and _COMPARISON.search(before + word.text[0]):
        sense = sense_of(f"较{word.text[-1]}")
    if opposite(sense) and _NEGATED.search(before):
        sense = opposite(sense)
    return word if sense == word.sense else replace(word, sense=sense)
