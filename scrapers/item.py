from dataclasses import dataclass, field
from datetime import datetime


@dataclass(frozen=True)
class Part:
    """One of a roundup's stories."""

    heading: str
    text: str


@dataclass(frozen=True, kw_only=True)
class Item:
    """One row of one source."""

    title: str
    url: str = ""
    rank: int | None = None
    """The place on a ranked list, from 1. None where position means nothing."""
    heat: int | None = None
    """The site's own measure of attention, such as views or comments."""
    description: str = ""
    category: str = ""
    """The site's own label."""
    guid: str = ""
    published: datetime | None = None
    guid_decides: bool = False
    """Its guid never changes, so another guid is another entry, whatever the link and title."""
    relative_url: str = ""
    """Set for a link that was written without a host, and so moves with its source."""
    article_url: str = ""
    """Of the article behind it, where that is not `url`."""
    discussion_url: str = ""
    points: int | None = None
    """The readers' votes, which a post shows beside the discussion."""
    _parts: tuple[Part, ...] = field(default=(), repr=False)
    """Only a feed's roundup has them."""
