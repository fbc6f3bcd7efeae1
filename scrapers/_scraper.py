from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from scrapers._errors import ScrapeError
from scrapers._item import Item
from scrapers._links import clean_link
from scrapers._page import Page
from scrapers._text import one_line
from scrapers._walls import refuse_wall

_TITLE_LENGTH = 500
_DESCRIPTION_LENGTH = 2000
_WRONG_SHAPE = (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError)


@dataclass(frozen=True)
class Route:
    """One way to reach a source."""

    name: str
    url: str
    headers: Mapping[str, str] = field(default_factory=dict, kw_only=True)


@dataclass(frozen=True, kw_only=True)
class Scraper:
    """Reads one kind of source."""

    parse: Callable[[Page], Iterable[Item]]
    """Pure, and understands the response of every route."""
    routes: Sequence[Route] = ()
    labels: Mapping[str, str] = field(default_factory=dict)
    """The site's name in posts, by language."""
    subscription: bool = False
    """A feed: every entry counts, and having none is no fault."""

    def read(self, page: Page) -> list[Item]:
        """The page's items, cleaned; a feed's blank entry has no title. Raises `ScrapeError`."""
        try:
            cleaned = (_cleaned(item, page.url) for item in self.parse(page))
            items = [item for item in cleaned if item.title or self.subscription]
        except ScrapeError:
            refuse_wall(page)
            raise
        except _WRONG_SHAPE as error:
            refuse_wall(page)
            raise ScrapeError(f"the layout has changed ({type(error).__name__})") from error
        if not items and not self.subscription:
            refuse_wall(page)
            raise ScrapeError("the list is empty")
        return items


def _cleaned(item: Item, base: str) -> Item:
    return replace(
        item,
        title=one_line(item.title, _TITLE_LENGTH),
        url=clean_link(item.url, base),
        description=one_line(item.description, _DESCRIPTION_LENGTH),
        category=one_line(item.category, _TITLE_LENGTH),
        guid=one_line(item.guid),
    )
