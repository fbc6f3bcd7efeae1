"""For engines whose time range loses hits, or that have none."""

from collections.abc import Callable, Iterable

from service.search.query import Query
from service.store.evidence import Snippet


def widening(ask: Callable[[bool], list[Snippet]], query: Query) -> list[Snippet]:
    """This week's hits, then those of any time if none is relevant. `ask(True)` is for the week."""
    hits = ask(True)
    return hits if any(map(query.accepts, hits)) else [*hits, *dated(ask(False))]


def dated(hits: Iterable[Snippet]) -> list[Snippet]:
    """Without a time range, a hit with no date may be years old."""
    return [hit for hit in hits if hit.published]
