"""How much an event deserves a post, in parts that can be shown.

docs/contributing/models.md says how the figures here were chosen.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from math import exp, prod

from service.common.reasons import N_, Reason
from service.config.sources import SourceSettings
from service.events.worth import NEWS, Worth, worth_of
from service.store.events import Event, Mention

_UNRANKED = 0.6
# A big story is told from many angles, each on few lists.
_SHARE_OF_RELATED = 0.5
_MOST_FOR_RELATED = 0.8
# Climb and freshness were not tuned: they are kept too small to count as another list.
_PER_PLACE_CLIMBED = 0.02
_MOST_FOR_A_CLIMB = 0.15
_LOSS_PER_HOUR = 0.025
_STALEST = 0.6
# By the number of ranked lists that a channel reads; the last is for any more. With one list,
# it is what tenth place scores.
_FLOORS = (0.3, 0.55, 0.8, 0.95, 1.05, 1.25)
# A few lists say little of what matters, so where the value is known, it does most of the choosing.
_FLOORS_WITH_VALUE = (0.3, 0.25, 0.5, 0.85, 1.05, 1.25)
_BREAKING_TIMES_FLOOR = 1.8
# Heat counts as it is for this value. The curve is steep enough for a major story low on one list
# to pass the floor, and for a triviality at the top of all of them not to.
_NEUTRAL_VALUE = 1.4
_STEEPNESS = 2.5
_MOST_FOR_VALUE = 6.0
# Users chose their `min_score` as a number of lists, and it should still mean about that.
_MOST_FOR_VALUE_WITH_OWN_FLOOR = 2.0


@dataclass(frozen=True)
class Score:
    parts: Mapping[str, float]
    """Added up, they are its heat."""
    factors: Mapping[str, float]
    """Then multiplied by."""
    worth: Worth | None = None
    earlier: str = ""
    """The title of the post that lowers it."""

    @property
    def heat(self) -> float:
        return sum(self.parts.values())

    @property
    def value(self) -> float:
        return self.heat * prod(self.factors.values())

    @property
    def reason(self) -> Reason:
        parts = {name: round(value, 2) for name, value in self.parts.items()}
        factors = {name: round(by, 2) for name, by in self.factors.items() if round(by, 2) != 1}
        template = "score {value:.2f} = ({parts: + })"
        if factors:
            template = "score {value:.2f} = ({parts: + }) × {factors: × }"
        earlier = {"earlier": self.earlier} if self.earlier else {}
        value = round(self.value, 2)
        sums = Reason("score", template, value=value, parts=parts, factors=factors, **earlier)
        if not self.worth:
            return sums
        return Reason("score", "{sums} [{basis}]", sums=sums, basis=self.basis)

    @property
    def basis(self) -> Reason:
        heat = round(self.heat, 2)
        if not self.worth:
            return Reason("heat", "heat {heat:.2f}, value not known in its language", heat=heat)
        value, words = round(self.worth.value, 1), self.worth.words
        template = "heat {heat:.2f}, value {value:.1f} of 3"
        if self.worth.is_judged:
            template = "heat {heat:.2f}, value {value:.1f} of 3 by the light model"
        elif words:
            template = "heat {heat:.2f}, value {value:.1f} of 3 by the words {words:, }"
        return Reason("worth", template, heat=heat, value=value, words=words)


def score(
    event: Event,
    related: Iterable[Event],
    sources: Mapping[str, SourceSettings],
    hours_unchanged: float,
    factors: Mapping[str, float],
    worth: Worth | None,
) -> Score:
    """Each independent list adds its weight for first place, and about half of it for tenth."""
    own = _best_by_site(event.mentions, sources)
    parts = {name: value for value, name in sorted(own.values(), reverse=True)}
    nearby = _best_by_site((m for other in related for m in other.mentions), sources)
    if elsewhere := sum(value for site, (value, _) in nearby.items() if site not in own):
        parts[N_("related news")] = min(_SHARE_OF_RELATED * elsewhere, _MOST_FOR_RELATED)
    if places := max(map(_places_climbed, event.mentions)):
        parts[N_("climb")] = min(places * _PER_PLACE_CLIMBED, _MOST_FOR_A_CLIMB)
    freshness = max(_STALEST, 1 - _LOSS_PER_HOUR * hours_unchanged)
    return Score(parts, {**factors, N_("freshness"): freshness}, worth)


def value_factor(value: float, with_own_floor: bool) -> float:
    most = _MOST_FOR_VALUE_WITH_OWN_FLOOR if with_own_floor else _MOST_FOR_VALUE
    return min(exp(_STEEPNESS * (value - _NEUTRAL_VALUE)), most)


def default_floor(ranked_lists: int, with_value: bool = False) -> float:
    """Among many lists, news shows by being on two; with one, its rank must do."""
    floors = _FLOORS_WITH_VALUE if with_value else _FLOORS
    return floors[min(ranked_lists, len(floors) - 1)]


def is_breaking(value: float, ranked_lists: int) -> bool:
    return value >= _BREAKING_TIMES_FLOOR * default_floor(max(ranked_lists, 1))


def is_major(event: Event, sources: Mapping[str, SourceSettings]) -> bool:
    """By its words: on a single list, half of the rows are hot enough to count as breaking."""
    worth = worth_of(event, sources)
    # Ratings lean to the middle: in training, 83% of major titles pass this, and 14% of other news.
    return bool(worth and worth.value > NEWS)


def _best_by_site(
    mentions: Iterable[Mention], sources: Mapping[str, SourceSettings]
) -> dict[str, tuple[float, str]]:
    best: dict[str, tuple[float, str]] = {}
    for mention in mentions:
        source = sources.get(mention.source)
        site, weight = (source.site, source.weighs) if source else (mention.source, 1)
        name = f"{mention.source} #{mention.peak}" if mention.peak else mention.source
        best[site] = max((weight * place_value(mention.peak), name), best.get(site, (0, name)))
    return best


def place_value(rank: int | None) -> float:
    return 12 / (11 + rank) if rank else _UNRANKED


def _places_climbed(mention: Mention) -> int:
    return mention.ranks[0][1] - (mention.peak or 0) if mention.ranks else 0
