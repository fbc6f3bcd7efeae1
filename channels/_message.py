from dataclasses import dataclass


@dataclass(frozen=True)
class Link:
    label: str
    url: str


@dataclass(frozen=True)
class Listing:
    """Where an event is listed; a feed has no rank."""

    source: str
    rank: int | None = None


@dataclass(frozen=True, kw_only=True)
class Message:
    """What a channel is given. Every string is plain text."""

    headline: str
    language: str = "en"
    summary: str = ""
    why: str = ""
    points: tuple[str, ...] = ()
    quote: str = ""
    """A source's own words, where no brief was written."""
    quoted_from: str = ""
    no_background: bool = False
    sources: tuple[Link, ...] = ()
    listings: tuple[Listing, ...] = ()
    tag: str = ""
