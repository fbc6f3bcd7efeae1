from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Link:
    label: str
    url: str
    rank: int | None = None
    """Where a list has the title."""


@dataclass(frozen=True)
class Button:
    label: str
    data: str
    """What a press sends back: at most 64 bytes."""


@dataclass(frozen=True)
class Listing:
    """Where an event is listed; a feed has no rank."""

    source: str
    rank: int | None = None
    points: int | None = None
    discussion_url: str = ""


@dataclass(frozen=True, kw_only=True)
class Entry:
    """One event in a digest, or one title in a watch message."""

    headline: str
    number: int | None = None
    """By which overviews cite it. No two in a digest are alike."""
    text: str = ""
    is_quoted: bool = False
    """The text is the first source's own words."""
    sources: tuple[Link, ...] = ()
    other_sources: tuple[Link, ...] = ()
    """Where else it is listed."""
    latest: Link | None = None
    """The story's last development, under its title."""
    post_url: str = ""
    """Of the channel's own post about it."""
    marks: tuple[tuple[int, int], ...] = ()
    """Where the headline has a watched word: starts and ends, in order and apart."""


@dataclass(frozen=True)
class Sentence:
    text: str
    cites: tuple[int, ...]
    """The numbers of the entries that it rests on."""


@dataclass(frozen=True)
class Section:
    title: str
    """Empty if it is the only one."""
    entries: tuple[Entry, ...]
    overview: tuple[Sentence, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Message:
    """What a channel is given. Every string is plain text."""

    headline: str
    kind: Literal["post", "follow_up", "notice", "digest", "watch", "batch"] = "post"
    id: str = ""
    """The same each time it is sent, and unlike any other message's."""
    follows: str = ""
    """The headline of the post that it answers, for where there are no replies."""
    language: str = "en"
    original_title: str = ""
    """The source's own, where a model wrote the headline."""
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
    watched: str = ""
    """The watched word or group that a post's title matches."""
    article_url: str = ""
    """A post's first link that leads to an article, and not to a search."""
    sections: tuple[Section, ...] = ()
    """Of a digest, whose key points are in `points`; or a watch message's, one for each word."""
    is_partial: bool = False
    posts: tuple["Message", ...] = ()
    """Of a batch. Its own headline shows only where a message must have a title."""
