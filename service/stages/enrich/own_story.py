"""Keeps another story's text from standing under an event's title. Pure."""

import re
from collections.abc import Sequence, Set

from scrapers.columns import clauses_of, names_a_column
from scrapers.item import Part
from scrapers.text import has_stop
from service.common.titles import HAN, terms
from service.grounding.sentences import sentences
from service.store.events import Event, Mention

# Shares of a title's terms.
_ABOUT_FROM, _RESTATES_FROM, _FOREIGN_BELOW = 0.3, 0.6, 0.15
# Against the best sentence: a company's name alone is in several stories.
_NEAR_THE_BEST = 0.75
# The share of a sentence's terms that its story has used already.
_CONTINUES_FROM = 0.1
_LEAST_TERMS = 4
# A story's first sentence has said what its title does within this many times the title's length.
_OPENING_TITLES = 3
# Chinese has a space between two characters only where a paragraph ended.
_BREAK = re.compile(rf"(?<=[{HAN}）])(?= [{HAN}])|(?<=）)(?= )")
_REPORTED = re.compile(
    r"\d ?月 ?\d+ ?日|消息[，称]|报道[，称]|宣布|\bon (?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day"
)
_DATELINE = re.compile(r"\W*(?:\d+ ?月 ?\d+ ?日|\d{1,2}[.、)](?!\d))")


def own_text(event: Event, mention: Mention) -> str:
    """Its description or, of a roundup, what is about the event."""
    parts = (_part_about(topic, mention.parts) for topic in _topics(event) if mention.parts)
    text = " ".join(dict.fromkeys(part.text for part in parts if part))
    return text or on_topic(event, mention, mention.description)


def on_topic(event: Event, mention: Mention, text: str) -> str:
    """For a text of the mention's, such as its page. An ordinary article stays whole."""
    if not (mention.subscription and text and (topics := _topics(event))):
        return text
    if _is_roundup(event, mention):
        return _passages(text, topics, _ABOUT_FROM)
    return _after_other_news(mention.title, text, topics) or text


def _after_other_news(title: str, text: str, topics: Sequence[Set[str]]) -> str:
    """Where a text opens with something unrelated, and only later begins on its title."""
    first, *later = sentences(text)
    wanted, opening = terms(title), terms(first)
    if min(len(wanted), len(opening)) < _LEAST_TERMS or title.endswith(("?", "？")):
        return ""
    if any(_share(topic, opening) >= _FOREIGN_BELOW for topic in topics):
        return ""
    # A feature may open with an anecdote. A report does not open with other news.
    if _REPORTED.search(first):
        return _passages(text, topics, _ABOUT_FROM)
    starts = (terms(sentence[: _OPENING_TITLES * len(title)]) for sentence in later)
    if wanted & _words(first) or all(_share(wanted, start) < _RESTATES_FROM for start in starts):
        return ""
    own = _passages(text, topics, _RESTATES_FROM)
    return own if _share(_words(first), terms(own)) < _CONTINUES_FROM else ""


def _is_roundup(event: Event, mention: Mention) -> bool:
    """One semicolon may join two facts of one story, which matters only under another title."""
    most = 2 if mention.title == event.lead.title else 1
    title = mention.title
    return bool(mention.parts) or names_a_column(title) or len(clauses_of(title)) > most


def _topics(event: Event) -> list[set[str]]:
    """The terms of each story in the headline, then of the other titles that tell only one."""
    headline, *others = map(clauses_of, event.titles)
    clauses = (*headline, *(other[0] for other in others if len(other) == 1))
    return list(filter(None, map(terms, clauses)))


def _part_about(topic: Set[str], parts: Sequence[Part]) -> Part | None:
    def fit(part: Part) -> float:
        heading = terms(part.heading)
        in_heading = max(_share(topic, heading), _share(heading, topic))
        return (in_heading + _share(topic, heading | terms(part.text))) / 2

    best = max(parts, key=fit)
    return best if fit(best) >= _ABOUT_FROM else None


def _passages(text: str, topics: Sequence[Set[str]], least: float) -> str:
    """The sentences that are most about a topic, each with those that go on from it."""
    # What has no end is a heading, a credit, or a list of several stories.
    pieces = (piece for line in _BREAK.split(text) for piece in sentences(line))
    used = {piece: terms(piece) for piece in pieces if has_stop(piece)}
    best = (max((_share(topic, said) for said in used.values()), default=0) for topic in topics)
    bars = [max(least, _NEAR_THE_BEST * share) for share in best]
    kept: list[str] = []
    story: set[str] = set()
    for piece, said in used.items():
        if any(_share(topic, said) >= bar for topic, bar in zip(topics, bars, strict=True)):
            story = said
        elif _DATELINE.match(piece) or _share(_words(piece), story) < _CONTINUES_FROM:
            story = set()
        kept += [piece] * bool(story)
    return "".join(kept).strip()


def _words(text: str) -> set[str]:
    return {term for term in terms(text) if not term[0].isdigit()}


def _share(wanted: Set[str], found: Set[str]) -> float:
    return len(wanted & found) / (len(wanted) or 1)
