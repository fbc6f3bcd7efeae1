"""Where an event's items stand on their lists, and where they stood."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from math import inf

from service.context.view import View
from service.store.events import Mention
from service.store.sources import CHECKPOINTS, HEALTH, Checkpoint, Health, checkpoint_id, health_id

_CURRENT_SECONDS = 2 * 3600
_READING_SECONDS = 1
"""How long the last reading lasts, so that a rank which it brought is drawn."""

Spell = tuple[float, float, int]
"""From when to when an item held a rank."""


@dataclass(frozen=True)
class Standing:
    best: int
    rank: int | None
    """None once it has left the list."""
    is_current: bool
    """Its list was read lately."""


class Rankings:
    """Each list as it was last read. Nothing is loaded until it is needed."""

    def __init__(self, view: View) -> None:
        self._view = view

    def standing(self, mentions: Iterable[Mention]) -> Standing | None:
        """Of some items of one list; None if it has no ranks."""
        if not (ranked := [mention for mention in mentions if mention.ranks]):
            return None
        return Standing(
            best=min(mention.peak or 0 for mention in ranked),
            rank=min((m.ranks[-1][1] for m in ranked if self._is_listed(m)), default=None),
            is_current=self._view.now - self._read_at(ranked[0]) <= _CURRENT_SECONDS,
        )

    def spells(self, mention: Mention) -> Iterator[Spell]:
        ranks, crossings = mention.ranks, mention.crossings
        # If its leaving was not recorded, only its last change is sure.
        read_at = self._read_at(mention) if self._is_listed(mention) else 0
        ends = (*crossings[::2], max(read_at, ranks[-1][0], *crossings) + _READING_SECONDS)
        untils = (*(at for at, _ in ranks[1:]), inf)
        for came, went in zip((ranks[0][0], *crossings[1::2]), ends, strict=False):
            for (since, rank), until in zip(ranks, untils, strict=True):
                if max(since, came) < min(until, went):
                    yield max(since, came), min(until, went), rank

    def _is_listed(self, mention: Mention) -> bool:
        return not (mention.has_left or self._last(mention)[0].lacks(mention.keys))

    def _read_at(self, mention: Mention) -> float:
        return self._last(mention)[1]

    def _last(self, mention: Mention) -> tuple[Checkpoint, float]:
        return self._readings.get(mention.source) or (Checkpoint(), 0)

    @cached_property
    def _readings(self) -> dict[str, tuple[Checkpoint, float]]:
        store, sources = self._view.store, self._view.settings.sources
        checkpoints = CHECKPOINTS.load(store, map(checkpoint_id, sources))
        healths = HEALTH.load(store, map(health_id, sources))
        readings = {}
        for source in sources:
            last = checkpoints.get(checkpoint_id(source), Checkpoint())
            # A ranked feed that has not changed is read, but gives no ranking.
            read_at = healths.get(health_id(source), Health()).last_success
            readings[source.name] = last, last.ranked_at if last.keys else read_at
        return readings
