"""How alike a digest's candidates are in their words."""

from collections.abc import Iterable, Sequence

from service.common.titles import is_bare
from service.events.title_index import Search, TitleIndex
from service.store.events import Event

_TITLES_COMPARED = 6


class Likeness:
    def __init__(self, events: Iterable[Event]) -> None:
        """A term weighs by how rare it is among these."""
        index = TitleIndex()
        index.update({event.id: tuple(event.titles[:_TITLES_COMPARED]) for event in events})
        self._search = Search(index, ())

    def near(self, title: str) -> list[str]:
        """The ids of the few that may be alike."""
        return self._search.shortlist(title)

    def between(self, titles: Sequence[str], others: Sequence[str]) -> float:
        """Of the nearest two, from 0 to 1. Two projects' `0.2.0` are not alike."""
        ours, theirs = (
            [self._search.vector(title) for title in side[:_TITLES_COMPARED] if not is_bare(title)]
            for side in (titles, others)
        )
        return max((one.cosine(other) for one in ours for other in theirs), default=0)
