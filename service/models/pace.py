"""How long a model will take, and which calls it has time for. Pure."""

from typing import Any

from prompts.prompt import Prompt
from service.config.settings import DAY_SECONDS, Settings
from service.store.usage import Pace, Timing

WRITING_ENDS_BY = 0.8
"""As a share of the pass. The rest is kept for sends and alerts."""
BRIEF, REVIEW, LIGHT = "brief", "review", "light"
OPTIONAL = ("repair", REVIEW)
"""A brief can go out without these."""

_SHARE_FOR_SEARCH = 0.1
# A higher `max_per_pass` is seldom reached, and would cost even a fast model its labels.
_MOST_BRIEFS_AWAITED = 5
# So a task that was given up is tried again once a day.
_TRUSTED_SECONDS = DAY_SECONDS


def kind_of(prompt: Prompt[Any]) -> str:
    """Light tasks are alike in length, so one shows the pace of all."""
    return LIGHT if prompt.tier == "light" else prompt.task


def expected(pace: Pace, kind: str, now: float) -> float:
    """Seconds; 0 if only a try can tell."""
    own, brief = (min(_recent(pace, name, now), default=0) for name in (kind, BRIEF))
    if kind == LIGHT and (not own or pace[LIGHT].at == now):
        return own
    if own and brief and kind in (LIGHT, *OPTIONAL):
        return min(own, brief)  # they are no longer than a brief, which shows a recovery first
    return own or brief


def spare_seconds(pace: Pace, slots: int, left: float, settings: Settings, now: float) -> float:
    """How much of the time `left` for writing can go to labels without costing a brief."""
    if not (brief := expected(pace, BRIEF, now)):
        return left
    posts = max((channel.max_per_pass for channel in settings.channels), default=0)
    rounds = min(-(-min(posts, _MOST_BRIEFS_AWAITED) // slots), left // brief)
    return left - rounds * brief - _SHARE_FOR_SEARCH * settings.pass_seconds


def after_answer(pace: Pace, kind: str, seconds: float, now: float) -> Pace:
    """The quicker of the last two counts, so one cold start or long queue changes nothing."""
    timing = Timing(seconds=(*_recent(pace, kind, now)[-1:], seconds), at=now)
    # Until labels have been timed, they are taken to be as slow as the first brief.
    return ({LIGHT: timing} if kind == BRIEF else {}) | pace | {kind: timing}


def after_silence(pace: Pace, seconds: float, now: float) -> Pace:
    """A light task was given up after `seconds`. Twice as long is worth another try."""
    return pace | {LIGHT: Timing(seconds=(2 * seconds,), at=now)}


def doubted(pace: Pace, kind: str) -> Pace:
    """Without what kept such a call from being made."""
    return {name: timing for name, timing in pace.items() if name not in (kind, BRIEF)}


def _recent(pace: Pace, kind: str, now: float) -> tuple[float, ...]:
    timing = pace.get(kind)
    return timing.seconds if timing and 0 <= now - timing.at < _TRUSTED_SECONDS else ()
