"""Refuses text that was decoded with the wrong charset. Nothing is guessed or repaired."""

import logging
import re
from dataclasses import replace

from scrapers.errors import ScrapeError
from scrapers.item import Item
from scrapers.page import Page

_LOST = "\ufffd"
_FOREIGN = re.compile(r"[^\x00-\x7f]+")
# Of GBK read as UTF-8, a third still makes some character by chance.
_LEAST_SHARE = 0.4
# One damaged character leaves up to three marks.
_LONGEST_SLIP = 3

_log = logging.getLogger(__name__)


def is_garbled(text: str) -> bool:
    """Whole words are lost, and not only a character here and there."""
    if (lost := text.count(_LOST)) < 2:
        return False
    if text.strip(_LOST) == "" or (lost > _LONGEST_SLIP and lost > len(text) / 2):
        return True
    runs = _FOREIGN.findall(text)
    words = "".join(run for run in runs if len(run) > 2 and _LOST in run)
    is_mostly_lost = words.count(_LOST) >= _LEAST_SHARE * sum(map(len, runs))
    return is_mostly_lost and (len(words) > _LONGEST_SLIP or lost > len(text) / 2)


def legible(items: list[Item], page: Page) -> list[Item]:
    """Less the few texts that are garbled. If most are, the charset is wrong."""
    texts = [text for item in items for text in (item.title, item.description)]
    if not (garbled := {text for text in texts if is_garbled(text)}):
        return items
    if 2 * len(garbled) >= len({text for text in texts if not text.isascii()}):
        fix = 'set the source\'s `encoding`, such as "gbk"'
        template = "its text is garbled when read as {charset}"
        raise ScrapeError(template, code="charset", fix=fix, charset=page.charset)
    _log.warning("%d texts are left out: they are not in %s", len(garbled), page.charset)
    return [
        replace(item, description="") if item.description in garbled else item
        for item in items
        if item.title not in garbled
    ]
