"""Tells what a feed's entries say from what the feed puts around them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from scrapers.links import clean_link
from scrapers.text import Paragraph, has_stop

_LEAST_REPEATS = 3
_LEAST_SHARE = 1 / 3
_LONGEST_FOOTER = 200
_LONGEST_TEASER = 300
_LABEL = r"[^:：。.!?]{1,24}[:：] ?"
_ADDRESS_FIELD = re.compile(_LABEL + r"https?://[!-~]+")
_COUNT_FIELD = re.compile(_LABEL + r"[\d,]+")
# In letters, and too long for a byline or a credit.
_UNSTOPPED = re.compile(r"(?:[^\s\u3400-\u9fff]+ ){6,}[^\s\u3400-\u9fff]*[A-Za-z\d’”'\")%]")
# Words, and pairs of neighbouring Chinese characters.
_TERM = re.compile(r"\b(?=([a-z\d]{3,}))|(?=([\u3400-\u9fff]{2}))", re.ASCII)


@dataclass(frozen=True)
class Entry:
    title: str
    link: str
    paragraphs: Sequence[Paragraph]
    feed_name: str


def own_words(entries: Sequence[Entry]) -> list[str]:
    """Each entry's text, without boilerplate."""
    # Without its links, all that one template makes is the same, as in `submitted by <a>…</a>`.
    titled = {(entry.title, p.unlinked) for entry in entries for p in entry.paragraphs}
    uses = Counter(shape for _, shape in titled)
    limit = max(_LEAST_REPEATS, _LEAST_SHARE * len(entries))
    texts = []
    for entry in entries:
        kept = [p for p in _without_fields(entry.paragraphs) if uses[p.unlinked] < limit]
        text = " ".join(_with_stops(_without_link_back(kept, entry.link)))
        texts.append("" if _is_house_advert(text, entry) else text)
    return texts


def counts_in(paragraphs: Sequence[Paragraph]) -> dict[str, str]:
    """The counts that are no part of its text, by their labels in lower case."""
    if not any(_ADDRESS_FIELD.fullmatch(p.text) for p in paragraphs):
        return {}
    fields = (p.text.partition(":") for p in paragraphs if _COUNT_FIELD.fullmatch(p.text))
    return {label.strip("# ").lower(): count for label, _, count in fields}


def _without_link_back(paragraphs: Sequence[Paragraph], link: str) -> list[str]:
    """Less a closing `Read more`, or a short last paragraph that links to the entry itself."""
    texts = [paragraph.text for paragraph in paragraphs]
    links = paragraphs[-1].links if paragraphs and link else ()
    if labels := [label for label, to in links if clean_link(to, link) == clean_link(link)]:
        if texts[-1].endswith(labels[-1]):
            texts[-1] = texts[-1].removesuffix(labels[-1]).rstrip()
        elif len(texts) > 1 and len(texts[-1]) <= _LONGEST_FOOTER:
            del texts[-1]
    return [text for text in texts if text]


def _with_stops(texts: Sequence[str]) -> Sequence[str]:
    """A standfirst or a list's item has no full stop, and would run into the next sentence."""
    is_wrapped = any(then[0].islower() and not has_stop(text) for text, then in pairwise(texts))
    if is_wrapped:
        return texts
    ended = (f"{t}." if not has_stop(t) and _UNSTOPPED.fullmatch(t) else t for t in texts[:-1])
    return [*ended, *texts[-1:]]


def _without_fields(paragraphs: Sequence[Paragraph]) -> list[Paragraph]:
    """Less `Comments: https://…`, and the counts beside it. Counts alone may be the news."""
    rest = [p for p in paragraphs if not _ADDRESS_FIELD.fullmatch(p.text)]
    if len(rest) == len(paragraphs):
        return rest
    return [p for p in rest if not _COUNT_FIELD.fullmatch(p.text)]


def _is_house_advert(text: str, entry: Entry) -> bool:
    """A teaser that names its feed more often than it touches on its own title."""
    if not entry.feed_name or len(text) > _LONGEST_TEASER or entry.feed_name not in text:
        return False
    title, said = (set(_TERM.findall(words.lower())) for words in (entry.title, text))
    return text.count(entry.feed_name) > len(title & said)
