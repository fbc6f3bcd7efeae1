from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")


def pages(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    """Lazy, as `itertools.batched` is, which Python 3.11 lacks."""
    rest = iter(items)
    while page := list(islice(rest, size)):
        yield page
