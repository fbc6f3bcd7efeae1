"""Finds names in Latin letters, by their capitals."""

import re
from collections.abc import Iterator

from service.grounding._dates import MONTHS, WEEKDAYS
from service.grounding._text import ORDINARY, is_chinese, plain, squashed
from service.grounding._units import UNITS

_LETTER = "A-Za-zÀ-ÖØ-öø-ɏ"
_WORD = re.compile(rf"(?<![{_LETTER}\d])[{_LETTER}][{_LETTER}\d]*(?:(?<=\d)\.\d+)*")
_VERSION = re.compile(r"(?<![\d.])\d{1,3}(?:\.\d+){2,}")
_NOT_NAMES = {*ORDINARY, *UNITS, *MONTHS, *(month[:3] for month in MONTHS), *WEEKDAYS, "sept"}
_SUBJECT = re.compile(
    r" (?!Minister|Secretary|President|Chief|Director)[A-Z][a-z]|"
    r"['’]s |, (?:an?|the|who|\d+,) | (?:said|says|told|announced|confirmed|denied"
    r"|released|launched|unveiled|agreed|plans)\b"
)


def unfound_latin_names(sentence: str, evidence: str, translated: bool) -> Iterator[str]:
    """Of a translation, only names with digits can be compared, such as C919."""
    words = [word[0] for word in _WORD.finditer(evidence)]
    stems = {_stem(word) for word in words}
    initials = "".join(word[0] for word in words if word not in ("of", "and", "for", "the"))
    yield from (version for version in _VERSION.findall(sentence) if version not in evidence)
    chinese = is_chinese(sentence)
    for match in _WORD.finditer(sentence):
        word, folded = match[0], plain(match[0])
        if re.search(r"\d", word):
            is_code = folded not in UNITS and not re.match(r"(?:q[1-4]|h[12])$|rmb|usd", folded)
            if is_code and squashed(folded) not in squashed(evidence):
                yield word
        elif (
            translated
            or word.islower()
            or len(word) < 2
            or folded in _NOT_NAMES
            or _stem(folded) in stems
            or (word.isupper() and folded in initials)
        ):
            continue
        elif chinese or not word.istitle() or not _only_opens(match):
            yield word


def _stem(word: str) -> str:
    """One for Norway and Norway's, Ministry and Ministries, Europe and European."""
    return re.sub(r"(?<=.{4})(?:ies|ian|an|ese|es|ia|[saey])$", "", word)


def _only_opens(match: re.Match[str]) -> bool:
    """Its capital is owed to its place, and nothing after it suggests a name."""
    before = match.string[max(0, match.start() - 3) : match.start()]
    if match.start() and not re.search(r"[.!?:] $|[\"“‘']$", before):
        return False
    is_plural_or_participle = match[0].endswith(("s", "ing", "ed", "ly"))
    return is_plural_or_participle or not _SUBJECT.match(match.string, match.end())
