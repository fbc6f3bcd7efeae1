"""What is kept about each source."""

from dataclasses import dataclass, field, replace

from scrapers.visit import Bookmark
from service.common.reasons import Text
from service.config.sources import SourceSettings
from service.store.table import Table, fingerprint


@dataclass(frozen=True, kw_only=True)
class RouteHealth:
    failures: int = 0
    """In a row."""
    error: Text = ""
    rests_until: float = 0
    postponed: bool = False
    """The site itself asked for the rest."""
    digest: str = ""
    unchanged_since: float = 0
    etag: str = ""
    last_modified: str = ""
    """A feed's validators, for the entries with `digest`. They may change with every answer."""
    asked_whole_at: float = 0
    """When a feed was last asked without them."""


@dataclass(frozen=True, kw_only=True)
class Health:
    last_attempt: float = 0
    last_success: float = 0
    route: str = ""
    """The one that last worked."""
    failures: int = 0
    """Attempts in a row in which no route worked."""
    last_error: Text = ""
    routes: dict[str, RouteHealth] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Checkpoint:
    """A source's last listing, written in one step with its items."""

    route: str = ""
    bookmark: Bookmark = field(default_factory=Bookmark)
    entries: int = 0
    keys: tuple[str, ...] = ()
    """Of a list's rows, which stay seen until it lists something else."""
    events: tuple[str, ...] = ()
    """One for each key."""
    has_entries: bool = False
    """It is a feed whose entries have been stored."""
    top: int | None = 10
    """How far it was read; None for all of it. Format 1 read ten rows unless it was told."""
    ranked_at: float = 0
    """When it last gave a ranking."""
    renewed_at: float = 0
    """When it and its keys were last given their full time."""
    watches: str = ""
    """A fingerprint of the watches that have seen its listing."""

    @property
    def to_be_read_again(self) -> "Checkpoint":
        """Even if the feed has not changed."""
        return replace(self, bookmark=replace(self.bookmark, etag="", last_modified="", digest=""))

    def lacks(self, keys: tuple[str, ...]) -> bool:
        """Whether it is known not to have the row with these keys. A feed's keeps no keys."""
        return bool(self.keys) and not any(key in self.keys for key in keys)

    def is_due(self, now: float) -> bool:
        """For renewal. That of a dozen lists' keys is 2,000 writes, too many for every pass."""
        return not 0 <= now - self.renewed_at < (3600 if self.keys else SOURCE_SECONDS / 10)


SEEN_SECONDS = 7 * 86_400
"""How long an item is remembered."""
SOURCE_SECONDS = 400 * 86_400
"""How long a source's last listing is: it must outlast any break between passes."""
HEALTH = Table("health", Health)
CHECKPOINTS = Table("checkpoint", Checkpoint)


def health_id(source: SourceSettings) -> str:
    return fingerprint(checkpoint_id(source), source.url or "")


def checkpoint_id(source: SourceSettings) -> str:
    """Changes with any setting that changes the items, so the source is then read as new."""
    # A site is the same list at any address; a feed is not.
    address = "" if source.scraper.routes else source.url or ""
    selectors = source.selectors.model_dump(exclude_defaults=True) if source.selectors else ""
    reading = (source.board, source.encoding, str(selectors), str(bool(source.ranked)))
    return fingerprint(source.name, source.kind, address, *reading)
