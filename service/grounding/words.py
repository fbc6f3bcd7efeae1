"""Reads a sentence as words, each weighed by how much it tells."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from math import log

from service.common.titles import HAN, STOP_WORDS, has_chinese
from service.grounding.dates import Moment, moments_in
from service.grounding.gazetteer import gazetteer
from service.grounding.quantities import Quantity, quantities_in
from service.grounding.senses import sense_of, stem

# jieba divides these at will: 中方向白方 has a 方向.
_PARTY = re.compile(rf"[{HAN}]某某?|[中白伊巴缅朝印校院厂店警官军资]方(?![面式案法])")
# Its tags for particles, conjunctions, prepositions, pronouns and the like.
_GRAMMAR = "ucpryeoqkf"
_ENGLISH_GRAMMAR = STOP_WORDS | set(
    "said say says also been had not no but after about than their they he she his her we our"
    " which who would could may can into over more some all now".split()
)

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


def words_in(sentence: str, written: date) -> Iterator[Word]:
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
            value = quantity.value * (10 if quantity.text.endswith("成") else 1)
            yield take(quantity.span, "m", f"#{value.normalize()}", quantity)
    known = gazetteer()
    for name in known.pattern.finditer(rest):
        # Not the 对日 of 韩国对日本.
        if len(entries := known.entries[name[0]]) == 1 and name[0][0] not in "对赴访":
            yield take(name.span(), "nr", f"={min(entries)}")
    for party in _PARTY.finditer(rest):
        yield take(party.span(), "nr", party[0][:2])
    is_chinese = has_chinese(rest)
    for match in re.finditer(r"[a-z][a-z\d]*", rest):
        word = match[0]
        weight = float(word not in _ENGLISH_GRAMMAR and len(word) > 1)
        keys, sense = frozenset([stem(word)]), sense_of(word)
        yield Word(word, match.start(), "eng", weight, keys, sense, is_unknown=is_chinese)
    if is_chinese:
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
