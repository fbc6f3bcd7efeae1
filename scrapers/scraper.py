from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field

from scrapers.item import Item
from scrapers.page import Page


@dataclass(frozen=True)
class Route:
    """One way to reach a source."""

    name: str
    url: str
    """http or https; or newsnow://, dailyhot:// or rsshub://, for the user's instances."""
    _: KW_ONLY
    board: str = ""
    """Which of the site's lists it gives. The first route's is the default."""
    headers: Mapping[str, str] = field(default_factory=dict)
    query: Callable[[float], str] | None = None
    """A query string for the given Unix time."""
    post: Callable[[float], object] | None = None
    """A JSON body to POST, for the given Unix time."""
    cookies_from: str = ""
    """An address to visit first, for its cookies."""


@dataclass(frozen=True)
class Lookup:
    """Where the text behind a row is."""

    url: str
    _: KW_ONLY
    headers: Mapping[str, str] = field(default_factory=dict)
    parse: Callable[[Page], Item] | None = None
    """Gives the text as `description`, with its title. Left out, `url` is read as a web page."""


@dataclass(frozen=True, kw_only=True)
class Scraper:
    """Reads one kind of source."""

    parse: Callable[[Page], Iterable[Item]]
    """Pure, and understands the response of every direct route."""
    routes: Sequence[Route] = ()
    labels: Mapping[str, str] = field(default_factory=dict)
    """The site's name in posts, by language."""
    streams: Sequence[str] = ()
    """The boards that are newest first, where position means nothing."""
    subscription: bool = False
    """A feed: every entry counts, and having none is no fault."""
    lookup: Callable[[str], Lookup | None] | None = None
    """Where to read about a row, from its link by any route. Pure."""


def mirrors(*urls: str, board: str = "") -> list[Route]:
    """Routes through the user's aggregators, each named after its scheme."""
    return [Route(url.partition(":")[0], url, board=board) for url in urls]
