from service.store._events import Event

_UNRANKED = 0.5


def score(event: Event) -> float:
    """Each source adds to it: 1 for first place, 0.5 for tenth, and 0.5 where there is no rank."""
    best: dict[str, float] = {}
    for mention in event.mentions:
        weight = 9 / (8 + mention.rank) if mention.rank else _UNRANKED
        best[mention.source] = max(weight, best.get(mention.source, 0))
    return sum(best.values())
