"""Reads an OPML file one outline at a time, so that a broken one costs only itself."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from html import escape

import listparser
from w3lib.encoding import html_to_unicode

from scrapers.errors import ScrapeError
from scrapers.references import unescape
from scrapers.text import one_line

_BAD_BYTE = "\ufffd"
_COMMENT = re.compile(r"<!--(?:.*?-->|(.*))", re.DOTALL)
# Also one whose tag is misspelt, or has lost its bracket.
_OUTLINE = re.compile(r"(?=<outline\b|<\w+\s[^<>]*xmlUrl|^[ \t]*outline\s)", re.I | re.MULTILINE)
_AMPERSAND = re.compile(r"&(?:#?\w+;)?")
_SIGN_OF_A_FEED = re.compile(r"""url\s*=\s*["'“]?[^\s"']|://|type\W+rss""", re.IGNORECASE)
_BROKEN_ADDRESS = re.compile(r'["<>]|\s(?:\w+=|/)')
_SELF_CLOSED = re.compile(r"/\s*>\s*(?:<|\Z)")
_END = re.compile(r"</outline\s*>", re.IGNORECASE)
_ENDS_ON_ITS_LINE = re.compile(r">[ \t]*</outline", re.IGNORECASE)
_MAX_DEPTH = 20


@dataclass(frozen=True)
class Feed:
    title: str
    url: str
    groups: tuple[str, ...] = ()
    """Its folder and its categories, each as a path such as `Tech/AI`."""


@dataclass(frozen=True)
class Skipped:
    title: str
    reason: str


def read_opml(body: bytes) -> Iterator[Feed | Skipped]:
    """Raises `ScrapeError`."""
    # A comment keeps its line breaks, and one that is never closed hides nothing.
    text = _COMMENT.sub(lambda comment: comment[1] or "\n" * comment[0].count("\n"), _text(body))
    head, *outlines = _OUTLINE.split(_AMPERSAND.sub(lambda m: escape(unescape(m[0])), text))
    if "<!ENTITY" in head:
        raise ScrapeError("it declares XML entities, which are never expanded")
    if not (document := _parsed(head))["version"]:
        raise ScrapeError("this is not OPML")
    yield from _entries(document)  # of a list in another format that listparser knows
    line = 1 + head.count("\n")
    folders: list[str] = []  # one for each open outline; "" if that is no folder
    is_balanced = sum(not _SELF_CLOSED.search(o) for o in outlines) == len(_END.findall(text))
    for outline in outlines:
        entries = list(_entries(_parsed(f"<opml>{outline}")))
        if any(map(_has_lost_a_quote, entries)) or (
            not entries and _SIGN_OF_A_FEED.search(outline.partition("</")[0])
        ):
            reason = "its `xmlUrl` cannot be read; check its spelling and the quotes"
            entries = [Skipped(f"the outline on line {line}", reason)]
        yield from (_inside(folders, entry) for entry in entries)
        # Where ends are missing, a feed that is left open has most likely lost its slash.
        if not _SELF_CLOSED.search(outline) and (
            not entries or is_balanced or _ENDS_ON_ITS_LINE.search(outline)
        ):
            folders.append(_folder_title(outline))
        if len(folders) > _MAX_DEPTH:
            raise ScrapeError(
                f"line {line} is more than {_MAX_DEPTH} folders deep; end each with </outline>"
            )
        del folders[max(len(folders) - len(_END.findall(outline)), 0) :]
        line += outline.count("\n")
    if not re.search(r"</(?:opml|body|rdf:RDF)\s*>|<opml[^<>]*/>", text, re.IGNORECASE):
        yield Skipped(f"whatever followed line {line}", "the file is cut off")
    elif unclosed := next(filter(None, folders), ""):
        reason = "an </outline> is missing, so the group takes in all that follows"
        yield Skipped(f"the end of the folder {one_line(unclosed)}", reason)


def _inside(folders: list[str], entry: Feed | Skipped) -> Feed | Skipped:
    path = "/".join(filter(None, folders))
    if path and isinstance(entry, Feed):
        return replace(entry, groups=(path, *entry.groups))
    return entry


def _folder_title(outline: str) -> str:
    """listparser tells it only as the category of a feed inside."""
    inside = _parsed(f'<opml>{outline.partition("</")[0]}<outline xmlUrl="inside"/>')["feeds"]
    return next(("".join(f["tags"][:1]) for f in inside if f["url"] == "inside"), "")


def _has_lost_a_quote(entry: Feed | Skipped) -> bool:
    """Then one attribute has run into the next."""
    url = entry.url if isinstance(entry, Feed) else ""
    return entry.title.lower().endswith("url=") or bool(_BROKEN_ADDRESS.search(url))


def _text(body: bytes) -> str:
    encoding, text = html_to_unicode(None, body, default_encoding="utf-8")
    if text.count(_BAD_BYTE) > body.count(_BAD_BYTE.encode()) or "\0" in text:
        line = text.count("\n", 0, max(text.find(_BAD_BYTE), 0)) + 1
        raise ScrapeError(
            f"line {line} is not in the encoding {encoding.upper()};"
            ' save the file as UTF-8, with encoding="UTF-8" in its first line'
        )
    return text


def _parsed(markup: str) -> listparser.common.SuperDict:
    # listparser reads it as HTML, where only this mark settles the encoding.
    return listparser.parse(markup.encode("utf-8-sig"))


def _entries(document: listparser.common.SuperDict) -> Iterator[Feed | Skipped]:
    for nested in document["lists"]:
        yield Skipped(one_line(nested["title"]), "it is a link, not a feed")
    # An outline with only a home page will do, as its feed can be found.
    for feed in (*document["feeds"], *document["opportunities"]):
        yield Feed(feed["title"], feed["url"], tuple(map("/".join, feed.get("categories", ()))))
