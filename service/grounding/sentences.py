"""Where sentences end, and whether the last one was finished."""

import re

from service.common.titles import HAN
from service.common.words import any_of
from service.grounding.quotations import QUOTED
from service.grounding.text import plain

_ABBREVIATIONS = (
    "mr mrs ms dr prof st mt no vs inc co corp ltd gov sen rep gen lt col jr approx"
    " jan feb mar apr jun jul aug sep sept oct nov dec"
)
_MARK = re.compile(
    rf"(?P<quoted>{QUOTED})|{any_of(_ABBREVIATIONS)}\.|(?<![a-z\d])[a-z]\."
    rf"|(?P<stop>[。！？]+[”’」』）]*|[.!?][”’\"')]{{0,3}}(?=[\s{HAN}]))",
    re.IGNORECASE,
)
_STOPPED = re.compile(r"(?<!\.\.)[。.!?][”’」』\"')]{0,3}$")
_DANGLING = re.compile(
    r"(?:[,、:(“「《—-]|\.\.\.|以及|并且|但是|由于|因为|其中|包括|造成|导致|"
    rf"{any_of('an the and or but of with that which because including')})$"
)
# The schema's shortest bound, that of a point, is a little longer.
_SUSPICIOUS_LENGTH = 175


def sentences(text: str) -> list[str]:
    """Joined, they give the text back. A quotation is never divided."""
    ends = [mark.end() for mark in _MARK.finditer(text) if mark["stop"] or _closes(mark)]
    parts = (text[start:end] for start, end in zip([0, *ends], [*ends, None], strict=True))
    return [part for part in parts if part]


def breaks_off(sentence: str) -> bool:
    """For text that may do without a full stop, such as a point."""
    text = plain(sentence)
    if text.count("“") > text.count("”") or _DANGLING.search(text):
        return True
    return len(sentence) >= _SUSPICIOUS_LENGTH and not _STOPPED.search(text)


def lacks_an_end(sentence: str, evidence: str) -> bool:
    """It has no full stop, nor do its last words end a sentence of the evidence."""
    text = plain(sentence)
    ending = re.escape(text[-3:]) + r"(?:[。!?;]|\.(?![\d.])|$)"
    return not _STOPPED.search(text) and not re.search(ending, evidence, re.MULTILINE)


def _closes(mark: re.Match[str]) -> bool:
    """A quotation that holds the full stop of the sentence around it."""
    following = mark.string[mark.end() : mark.end() + 2]
    stopped = mark["quoted"] and mark["quoted"][-2] in "。！？.!?"
    return bool(stopped and re.match(rf" [A-Z]|[{HAN}]", following))
