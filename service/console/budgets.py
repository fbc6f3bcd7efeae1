"""What each channel may still post now, and what the rest of its work waits for."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta

from service.config.channels import ChannelSettings
from service.context.view import View
from service.editorial.budget import allowance
from service.store.outbox import State, Work, posts_key, unfinished_work

_STEP = timedelta(minutes=5)
WAITS = ("min_score", "max_per_day", "quiet_hours", "reaction", "categories", "paused")
"""The holds that the next pass does not end by itself."""


@dataclass(frozen=True)
class Budget:
    channel: ChannelSettings
    spent: int
    uncounted: int
    """Today's digests and watched titles, which spend nothing."""
    left_now: int
    next_place: float | None
    """With none left now, when today's next one comes."""
    waiting: list[tuple[str, int]]
    """How much work waits for each thing, the most first."""


def budget_of(view: View, channel: ChannelSettings) -> Budget:
    spent, now = view.posted_today(channel.name), view.local_time
    left = _left(channel, spent, now)
    steps = (now + n * _STEP for n in range(1, timedelta(days=1) // _STEP))
    places = (at for at in steps if at.date() == now.date() and _left(channel, spent, at))
    next_place = None if left else next((at.timestamp() for at in places), None)
    # A hold is as the last pass left it, and its hour may have passed.
    over = {"max_per_day": left > 0, "quiet_hours": not channel.quiet.holds(now)}
    works = (w for w in unfinished_work(view.store, channel.name) if w.state != State.STALE)
    waits = Counter("pass" if over.get(wait) else wait for wait in map(_wait_of, works))
    sent = view.store.members(posts_key(channel.name), view.midnight, view.now)
    return Budget(channel, spent, max(0, len(sent) - spent), left, next_place, waits.most_common())


def _left(channel: ChannelSettings, spent: int, moment: datetime) -> int:
    if channel.quiet.holds(moment):
        return 0
    allowed = allowance(channel.max_per_day, channel.quiet.share_of_day(moment), is_breaking=False)
    return max(0, allowed - spent)


def _wait_of(work: Work) -> str:
    if work.state != State.PENDING:
        return "delivery"
    rule = work.hold.partition(" ")[0]
    return rule if rule in WAITS else "pass"
