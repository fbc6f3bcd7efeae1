"""Refuses text that was decoded with the wrong charset. Nothing is guessed or repaired."""

import logging
import re
from dataclasses import replace

from scrapers.errors import ScrapeError
from scrapers.item import Item
from scrapers.page import Page

_LOST = "\ufffd"
# In Big5 and Shift JIS, a character's second byte may be ASCII.
_FOREIGN = re.compile(r"[^\x00-\x7f]+(?:[@-~][^\x00-\x7f]+)*")
# What a wrong charset makes by chance is mostly below U+0800.
_WIDE = re.compile(r"[\u0800-\ufffc\U00010000-\U0001ffff]")
_PLAIN = re.compile(r"[0-9A-Za-z]")
# One bad byte leaves a single gap, of at most a mark for each byte of its character.
_MORE_THAN_A_SLIP = re.compile(r"\ufffd{5}|\ufffd[^\ufffd]+\ufffd")
_LEAST_MARKS = 4
# Of GBK read as UTF-8, a third still makes some character by chance.
_LEAST_SHARE_OF_FOREIGN = 0.4
_LEAST_SHARE_OF_ALL = 0.15

_log = logging.getLogger(__name__)


def is_garbled(text: str) -> bool:
    """Whole words are lost, and not only a character here and there."""
    if (lost := text.count(_LOST)) < 2:
        return False
    # In a short text, chance may make the damage look like a slip. But nothing readable is left.
    if not (_WIDE.search(text) or _PLAIN.search(text)):
        is_one_letter = lost == 2 and 2 * _LOST in text and len(text) > 3
        if lost >= len(text) / 3 and not is_one_letter:
            return True
    runs = _FOREIGN.findall(text)
    broken = "".join(run for run in runs if _MORE_THAN_A_SLIP.search(run))
    # A wide character would have left three marks.
    foreign = sum(map(len, runs)) + 2 * len(_WIDE.findall(text))
    is_mostly_lost = broken.count(_LOST) >= max(_LEAST_MARKS, _LEAST_SHARE_OF_FOREIGN * foreign)
    return is_mostly_lost and len(broken) >= _LEAST_SHARE_OF_ALL * len(text)


def legible(items: list[Item], page: Page) -> list[Item]:
    """Less the few texts that are garbled. If most are, the charset is wrong."""
    texts = {text for item in items for text in (item.title, item.description) if text}
    if not (garbled := {text for text in texts if is_garbled(text)}):
        return items
    # ASCII reads alike in any charset, but it does outweigh a single damaged text.
    witnesses = [text for text in texts if len(garbled) == 1 or not text.isascii()]
    if 2 * len(garbled) >= len(witnesses):
        fix = 'set the source\'s `encoding`, such as "gbk"'
        template = "its text is garbled when read as {charset}"
        raise ScrapeError(template, code="charset", fix=fix, charset=page.charset)
    _log.warning("%d texts are left out: they are not in %s", len(garbled), page.charset)
    return [
        replace(item, description="", _parts=()) if item.description in garbled else item
        for item in items
        if item.title not in garbled
    ]
