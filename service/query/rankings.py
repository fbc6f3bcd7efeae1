"""Where an event's items stand on their lists, and where they stood."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf

from service.context.view import View
from service.store.events import Mention
from service.store.sources import CHECKPOINTS, HEALTH, Checkpoint, Health, checkpoint_id, health_id

CURRENT_SECONDS = 2 * 3600
"""How long a reading says what is listed now."""
_READING_SECONDS = 1
"""How long the last reading lasts, so that a rank which it brought is drawn."""
_UNREAD = Checkpoint(), Health()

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
            rank=min((m.ranks[-1][1] for m in ranked if self.is_listed(m)), default=None),
            is_current=self._view.now - self._ranked_at(ranked[0].source) <= CURRENT_SECONDS,
        )

    def stays(self, mention: Mention) -> Iterator[tuple[float, float]]:
        """From when to when it was listed. With no ranks, only its first sighting is known."""
        crossings, last = mention.crossings, mention.first_seen
        if mention.ranks:
            # If its leaving was not recorded, only its last change is sure.
            ranked_at = self._ranked_at(mention.source) if self.is_listed(mention) else 0
            last = max(ranked_at, mention.ranks[-1][0], *crossings)
        ends = (*crossings[::2], last + _READING_SECONDS)
        return zip((mention.first_seen, *crossings[1::2]), ends, strict=False)

    def spells(self, mention: Mention) -> Iterator[Spell]:
        ranks = mention.ranks
        untils = (*(at for at, _ in ranks[1:]), inf)
        for came, went in self.stays(mention):
            for (since, rank), until in zip(ranks, untils, strict=False):
                if max(since, came) < min(until, went):
                    yield max(since, came), min(until, went), rank

    def rank_at(self, mentions: Sequence[Mention], moment: float) -> int | None:
        """The best of some items of one list, by its last ranking until then."""
        moment = min(moment, self._ranked_at(mentions[0].source))
        spells = (spell for mention in mentions for spell in self.spells(mention))
        return min((rank for since, until, rank in spells if since <= moment < until), default=None)

    def is_listed(self, mention: Mention) -> bool:
        return not (mention.has_left or self.listing(mention.source).lacks(mention.keys))

    def listing(self, source: str) -> Checkpoint:
        return self._readings.get(source, _UNREAD)[0]

    def read_at(self, source: str) -> float:
        return self._readings.get(source, _UNREAD)[1].last_success

    def _ranked_at(self, source: str) -> float:
        # A ranked feed that has not changed is read, but gives no ranking.
        last = self.listing(source)
        return last.ranked_at if last.keys else self.read_at(source)

    @cached_property
    def _readings(self) -> dict[str, tuple[Checkpoint, Health]]:
        store, sources = self._view.store, self._view.settings.sources
        checkpoints = CHECKPOINTS.load(store, map(checkpoint_id, sources))
        healths = HEALTH.load(store, map(health_id, sources))
        return {
            s.name: (
                checkpoints.get(checkpoint_id(s), Checkpoint()),
                healths.get(health_id(s), Health()),
            )
            for s in sources
        }
