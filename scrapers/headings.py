"""Tells a title that is marked up from one that is about markup. RSS does not say which it is."""

import re

from scrapers.references import unescape

_PAIRED = "a b big cite code del div em font h[1-6] i ins mark p s small span strong sub sup u"
_ATTRIBUTES = r"""(?:\s+[\w:-]+\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s"'<>]+))"""
_NAMES = _PAIRED.replace(" ", "|")
_PAIR = re.compile(rf"<({_NAMES})({_ATTRIBUTES}*)\s*>(.*?)</\1\s*>", re.IGNORECASE | re.DOTALL)
_BLOCK = re.compile(r"div|h\d|p", re.IGNORECASE)
# All that stands between two tags which the title talks about.
_JOINT = re.compile(r"\s*(?:(?:and|or|vs\.?|[,，、/和与或])\s*)?")
# Sites cut a title short, or never close the tag that styles it.
_UNCLOSED = re.compile(
    rf"(?:^<(?:{_NAMES})|<font){_ATTRIBUTES}+\s*>(?!\s*(?:标签|元素|和|与|的|$)|\s+(?-i:[a-z]))",
    re.IGNORECASE,
)
_PICTURE = re.compile(rf"<img{_ATTRIBUTES}+\s*/?>", re.IGNORECASE)
_BREAK = re.compile(r"<br\s*/?>", re.IGNORECASE)
# It stands as a word of the sentence, or is called a tag.
_BREAK_AS_WORD = re.compile(r"(?:^|\s)<br\s*/?>(?:\s+[a-z]|[,?:])|<br\s*/?>\s*(?:标签|元素|和|与)")
# A title in HTML would have written this `<` as a reference.
_UNESCAPED = re.compile(r"<[^<>]*<")
_LONGEST = 2000


def heading_text(title: str) -> str:
    """Without HTML's common tags, where they are used as tags: to style it, or to break a line."""
    if "<" in title and not _UNESCAPED.search(title):
        title = title.strip()[:_LONGEST]
        while (bare := _PAIR.sub(_content, title)) != title:
            title = bare
        title = _PICTURE.sub("", title)
        if "</" not in title:
            title = _UNCLOSED.sub("", title)
        if not _BREAK_AS_WORD.search(title):
            title = _BREAK.sub(" ", title)
    return unescape(title)


def _content(pair: re.Match[str]) -> str:
    """The pair as it stands, if its tags are words of the sentence."""
    name, attributes, content = pair.groups()
    is_spaced = pair.string[: pair.start()].endswith(" ") and content[:1] == content[-1:] == " "
    if not content.strip() or (not attributes and (is_spaced or _JOINT.fullmatch(content))):
        return pair[0]
    return f" {content} " if _BLOCK.fullmatch(name) else content
