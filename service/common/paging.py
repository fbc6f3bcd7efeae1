from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")


def pages(
    items: Iterable[Item], size: int, weigh: Callable[[Item], int] = lambda _: 1
) -> Iterator[list[Item]]:
    """Lazily, each within `size`, unless one item alone is over it."""
    page: list[Item] = []
    filled = 0
    for item in items:
        weight = weigh(item)
        if filled and filled + weight > size:
            yield page
            page, filled = [], 0
        page.append(item)
        filled += weight
    if page:
        yield page
