"""What to ask about an event, and which answers are about it. Pure."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta, tzinfo
from itertools import accumulate

from service.common.timing import Deadline
from service.common.titles import fold, has_chinese, is_bare, terms
from service.events.conflicts import Conflict, conflict
from service.events.headline import best_headline
from service.events.places import places_in
from service.events.tokens import plain
from service.store.events import Event
from service.store.evidence import Snippet

_SHORTEST = 10
_LONGEST = 100
_CHINESE_LENGTH = 40
# A headline is not search syntax: topic marks, and the marks that pick an engine, redirect
# to another site or exclude a word. The one in C# stays.
_SYNTAX = re.compile(r'(?<![A-Za-z])#|#(?=\w)|[!"]|(?<![^\s#!"])[:<\\-]+')
_ASKED = re.compile(r"[吗呢]?[?？]")
_CLAUSE_END = re.compile(rf"{_ASKED.pattern}|[,;。]")
# The share of a title's terms that a hit must repeat. Half of a Chinese title's bigrams
# straddle two words and vanish with any rewording, so more would drop good hits.
_RELEVANT_SHARE = 0.3
# Not `numbers`, since tolls rise and figures are revised; nor `names`, which sites word freely.
_LOOK_ALIKES = (Conflict.PLACES, Conflict.DATES, Conflict.DIRECTIONS)
# News reaches a hot list up to a few days after it is first reported.
_LEAD_TIME = timedelta(days=3)
_OLDEST = timedelta(days=7)


@dataclass(frozen=True)
class Query:
    wordings: tuple[str, ...]
    """Each of the event's titles as words to search for, the best first."""
    since: date
    zone: tzinfo

    @property
    def text(self) -> str:
        return self.wordings[0]

    @property
    def language(self) -> str:
        return "zh" if has_chinese(self.text) else "en"

    def accepts(self, hit: Snippet) -> bool:
        return (
            (hit.published or self.since) >= self.since
            and any(is_about(words, f"{hit.title} {hit.text}") for words in self.wordings)
            and not any(_is_look_alike(words, hit) for words in self.wordings)
        )


Backend = Callable[[Query, Deadline], list[Snippet]]
"""Raises `CallError` or `OutOfTime`."""


def query_for(event: Event, now: float, zone: tzinfo) -> Query | None:
    """None if no title says anything away from its own feed."""
    mentions = tuple(
        mention
        for mention in event.mentions
        if terms(as_words(mention.title)) and not (mention.subscription and is_bare(mention.title))
    )
    if not mentions:
        return None
    titles = (best_headline(replace(event, mentions=mentions)), *(m.title for m in mentions))
    began, today = (datetime.fromtimestamp(at, zone).date() for at in (event.first_seen, now))
    since = max(min(began, today) - _LEAD_TIME, today - _OLDEST)
    return Query(tuple(dict.fromkeys(map(as_words, titles))), since, zone)


def as_words(title: str) -> str:
    """A Chinese question or long title is cut down to the clauses that open it."""
    if has_chinese(title) and (len(title) > _CHINESE_LENGTH or _ASKED.search(title)):
        # After a short opening, the news is in the question itself.
        text = plain(title) if len(plain(title)) >= _SHORTEST else plain(_ASKED.sub("。", title))
        first, *rest = [clause for clause in _CLAUSE_END.split(text) if clause.strip()] or [""]
        longer = accumulate(rest, "{} {}".format, initial=first)
        title = max((w for w in longer if len(w) <= _CHINESE_LENGTH), key=len, default=first)
    return " ".join(_SYNTAX.sub(" ", title).split())[:_LONGEST]


def is_about(words: str, text: str) -> bool:
    wanted = terms(words)
    return len(wanted & terms(text)) > _RELEVANT_SHARE * len(wanted)


def _is_look_alike(words: str, hit: Snippet) -> bool:
    if conflict(words, hit.title) in _LOOK_ALIKES:
        return True
    # A text is full of other dates and directions, but it does say where.
    return not any(places_in(fold(hit.title))) and conflict(words, hit.text) is Conflict.PLACES
