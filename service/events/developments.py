"""What a title adds to its story: an official step, or a new toll."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from service.common.numerals import value_of
from service.common.reasons import Reason, Text, code_of
from service.common.titles import TITLES_CACHED
from service.events.steps import mentions, steps_in
from service.events.tokens import plain, terms_of
from service.store.events import Event

NEW_TOLL = Reason("new_toll", "a new toll")
_COUNT = r"(\d+(?:\.\d+)?万|\d+)"
_TOLL = re.compile(
    rf"{_COUNT} ?[余多]?[人名][^\d,]{{0,5}}?(?:遇难|死亡|身亡|丧生|罹难)"
    rf"|(\d+) ?死(?![刑机角忠板磕活])|(?:遇难|死亡)(?:人数|者)\D{{0,4}}{_COUNT}"
    r"|(\d+) (?:people )?(?:dead|killed|die[sd]?)\b(?!: wh|[ -](?:pixel|end|zone|link|hard|batter))"
    r"|\bkill(?:s|ed|ing) (?:at least )?(\d+)\b(?! ?%| (?:product|app|feature|service|job|model))"
    r"|(?:death toll|\btoll (?=rises|climbs|reaches))\D{1,30}(\d+)"
)
_WOUNDED = re.compile(
    rf"{_COUNT} ?[余多]?[人名]?(?:[受重轻]?伤(?!害)|失联|失踪|被困| injured| missing| hurt)"
)
_FILLERS = frozenset("发生一的了已将称")
_TURNS = ("death", "crash", "rescue", "change_of_plan")
_ANSWER = re.compile(
    r"回应|[道致]歉|辟谣|否认|澄清|\b(?:responds?|den(?:y|ies)|apologi[sz]es?)\b"
    r"|\b(?:rejects?|disputes?|dismiss(?:es)?|refutes?) (?:\w+ )?(?:claim|report|allegation)s?\b"
)
_REACTION = re.compile(
    rf"{_ANSWER.pattern}|回复|发声|通报|声明|表态|怒斥|谴责|痛批|[锐点热]评|解读"
    r"|(?<![会洽约和商访座])谈(?![判话])|\b(?:response|reacts?)\b"
)


class Toll(NamedTuple):
    dead: int
    others: int
    """The hurt, missing or trapped."""


@lru_cache(TITLES_CACHED)
def is_reaction(title: str) -> bool:
    """It tells what someone said of the news, and so needs that to be known."""
    return _REACTION.search(plain(title)) is not None


def is_answer(title: str) -> bool:
    """A reaction of those whom the news concerns, and no bystander's comment."""
    return _ANSWER.search(plain(title)) is not None


def reacts(event: Event) -> bool:
    if event.development:
        return not is_turn(event.development)
    return all(map(is_reaction, event.titles))


def is_turn(news: Text) -> bool:
    """A development, such as a new toll, that outdates the news before it."""
    return is_new_toll(news) or code_of(news) in _TURNS


def development(title: str, earlier: Iterable[str]) -> Reason | None:
    """What the title tells that none of the earlier ones did, if anything."""
    earlier = list(earlier)
    toll, told = toll_in(title), max(map(toll_in, earlier))
    # Once there are dead, a change in the others is not worth a post.
    if toll.dead > told.dead or (toll > told and not told.dead):
        return NEW_TOLL
    new = (step for step in steps_in(title) if not any(mentions(t, step) for t in earlier))
    return next(new, None)


def newness(event: Event, earlier: Event) -> float:
    """The share of its characters or words that the earlier event's titles lack."""
    known = set(chain.from_iterable(map(terms_of, earlier.titles)))
    terms = chain.from_iterable(map(terms_of, event.titles))
    own = [term for term in terms if " " not in term and term not in _FILLERS]
    return sum(term not in known for term in own) / max(len(own), 1)


def is_new_toll(news: Text) -> bool:
    # Format 1 stored only the words.
    return news.startswith("a new toll") if isinstance(news, str) else news.code == NEW_TOLL.code


def without_tolls(title: str) -> str:
    """Tolls change while an event stays the same, so they are no conflict."""
    text = plain(title)
    return _WOUNDED.sub(" ", _TOLL.sub(" ", text)) if any(toll_in(title)) else title


@lru_cache(TITLES_CACHED)
def toll_in(title: str) -> Toll:
    text = plain(title)
    dead = (_count("".join(groups)) for groups in _TOLL.findall(text))
    return Toll(max(dead, default=0), sum(map(_count, _WOUNDED.findall(text))))


def _count(figure: str) -> int:
    return round(value_of(figure[:9]))
