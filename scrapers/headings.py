"""Tells a title that is marked up from one that is about markup. RSS does not say which it is."""

import re

from scrapers.references import unescape

_PAIRED = "a b big cite code del div em font h[1-6] i ins mark p s small span strong sub sup u"
_ATTRIBUTES = r"""(?:\s+[\w:-]+\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s"'<>]+))"""
_PAIR = re.compile(
    rf"<({_PAIRED.replace(' ', '|')}){_ATTRIBUTES}*\s*>(?!\s*</\1)(.*?)</\1\s*>",
    re.IGNORECASE | re.DOTALL,
)
_PICTURE = re.compile(rf"<img{_ATTRIBUTES}+\s*/?>", re.IGNORECASE)
_BREAK = re.compile(r"<br\s*/?>", re.IGNORECASE)
# It stands as a word of the sentence, or is called a tag.
_BREAK_AS_WORD = re.compile(r"(?:^|\s)<br\s*/?>(?:\s+[a-z]|[,?:])|<br\s*/?>\s*(?:标签|元素|和|与)")
# A title in HTML would have written this `<` as a reference.
_UNESCAPED = re.compile(r"<[^<>]*<")
_LONGEST = 2000


def heading_text(title: str) -> str:
    """Without HTML's common tags, where they are used as tags: in pairs, or to break a line."""
    if "<" in title and not _UNESCAPED.search(title):
        title, pairs = title.strip()[:_LONGEST], 1
        while pairs:
            title, pairs = _PAIR.subn(r"\2", title)
        title = _PICTURE.sub("", title)
        if not _BREAK_AS_WORD.search(title):
            title = _BREAK.sub(" ", title)
    return unescape(title)
