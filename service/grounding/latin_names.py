"""Finds names in Latin letters, by their capitals."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

from service.common.numerals import NUMERAL
from service.common.words import lines
from service.grounding.dates import MONTHS, WEEKDAYS
from service.grounding.text import is_chinese, plain, squashed
from service.grounding.units import UNITS

_LETTER = "A-Za-zÀ-ÖØ-öø-ɏ"
_WORD = re.compile(rf"(?<![{_LETTER}\d])[{_LETTER}][{_LETTER}\d]*(?:(?<=\d)\.\d+)*")
_VERSION = re.compile(r"(?<![\d.])\d{1,3}(?:\.\d+){2,}")
_ORDINARY = " ".join(lines("service.grounding", "ordinary.txt")).split()
_NOT_NAMES = {*_ORDINARY, *UNITS, *MONTHS, *(month[:3] for month in MONTHS), *WEEKDAYS, "sept"}
_CAPITALISED = rf"[A-ZÀ-Þ][{_LETTER}]+"
_FULL_NAME = re.compile(rf"(?<![{_LETTER}]){_CAPITALISED}(?: (?:[A-Z]\. )?{_CAPITALISED})+")
# Endings that few names have.
_COMMON = re.compile(
    r".{3,}(?:ers|ors|ists?|[ae]nts|ians|ees|ings?|ed|[^aeiou]ly|ely|[st]ions?|ments?|ity|ities"
    rf"|ness|[ae]nces?|ship|ful|less|ous|[ai]ble|ical|[st]ive)|{NUMERAL}"
)


def unfound_latin_names(sentence: str, evidence: str, translated: bool) -> Iterator[str]:
    """Of a translation, only names with digits can be compared, such as C919."""
    words = [word[0] for word in _WORD.finditer(evidence)]
    stems = {_stem(word) for word in words}
    initials = "".join(word[0] for word in words if word not in ("of", "and", "for", "the"))
    yield from (version for version in _VERSION.findall(sentence) if version not in evidence)
    chinese = is_chinese(sentence)
    # In Title Case, every word is as doubtful as one that opens a sentence.
    is_title = not re.search(r"(?<![A-Za-z])[a-z]{5}|\.$", sentence)
    for match in _WORD.finditer(sentence):
        word, folded = match[0], plain(match[0])
        if re.search(r"\d", word):
            is_code = folded not in UNITS and not re.match(r"(?:q[1-4]|h[12])$|rmb|usd", folded)
            pieces = re.findall(r"[a-z]*[\d.]+", folded) if chinese else [folded]
            if is_code and not all(squashed(piece) in squashed(evidence) for piece in pieces):
                yield word
        elif (
            translated
            or word.islower()
            or len(word) < 2
            or folded in _NOT_NAMES
            or _stem(folded) in stems
            # In Chinese, such as LPR, it may be short for Chinese words, which is left to doubt.
            or (word.isupper() and (chinese or folded in initials))
        ):
            continue
        elif chinese or not word.istitle() or not _only_opens(match, is_title):
            yield word


def mixed_names(sentence: str, source: str) -> Iterator[str]:
    """Marco Conti, where the evidence has Marco Bellini and Anna Conti."""
    known = [set(_parts(name)) for name in _FULL_NAME.findall(source)]
    known = [name for name in known if len(name) > 1]
    for name in _FULL_NAME.findall(sentence):
        for pair in pairwise(_parts(name)):
            is_borrowed = all(any(word in other for other in known) for word in pair)
            if is_borrowed and " ".join(pair) in name and not any(set(pair) <= o for o in known):
                yield " ".join(pair)


def _parts(name: str) -> list[str]:
    return [word for word in re.findall(_CAPITALISED, name) if word.lower() not in _NOT_NAMES]


def _stem(word: str) -> str:
    """One for Norway and Norway's, Ministry and Ministries, Europe and European."""
    return re.sub(r"(?<=.{4})(?:ies|ian|an|ese|es|ia|[saey])$", "", word)


@cache
def _openers() -> frozenset[str]:
    return frozenset(" ".join(lines("service.grounding", "openers.txt")).split())


def _only_opens(match: re.Match[str], is_title: bool) -> bool:
    """Its capital is owed to its place, for it is a common word. Any other may be a name."""
    before = match.string[max(0, match.start() - 3) : match.start()]
    if match.start() and not is_title and not re.search(r"[.!?:] $|[\"“‘']$", before):
        return False
    word = match[0].lower()
    forms = {word, word.removesuffix("s"), word.removesuffix("es"), re.sub("ies$", "y", word)}
    return bool(forms & _openers() or _COMMON.fullmatch(word))
