"""Subscription lists in OPML."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count
from xml.etree import ElementTree

import listparser
import tomli_w
from pydantic import ValidationError

from scrapers.errors import ScrapeError
from scrapers.fetcher import host_of
from scrapers.page import Page
from scrapers.text import one_line
from scrapers.xml import without_entities
from service.config.sources import SourceSettings

_FEED_KINDS = ("feed", "rsshub")
_NAME_LENGTH = 60


@dataclass(frozen=True)
class Skipped:
    title: str
    reason: str


def import_opml(body: bytes, known: Sequence[SourceSettings]) -> Iterator[str | Skipped]:
    """A `[[sources]]` entry for each feed that is not known. Raises `ScrapeError`."""
    # listparser reads it as HTML, where only this mark settles the encoding.
    document = listparser.parse(without_entities(Page(body).text).encode("utf-8-sig"))
    if not document["version"]:
        raise ScrapeError("this is not OPML")
    names, urls = {source.name for source in known}, {source.url for source in known}
    for nested in document["lists"]:
        yield Skipped(one_line(nested["title"]), "it is a link, not a feed")
    # An outline with only a home page will do, as its feed can be found.
    for feed in (*document["feeds"], *document["opportunities"]):
        url = feed["url"].replace("feed://", "http://", 1).removeprefix("feed:")
        title = one_line(feed["title"].replace(",", " "), _NAME_LENGTH) or host_of(url)
        choices = chain([title], (f"{title} {number}" for number in count(2)))
        name = next(choice for choice in choices if choice not in names)
        entry = {
            "name": name,
            "kind": "rsshub" if url.startswith("rsshub:") else "feed",
            "url": url,
        }
        if url in urls:
            yield Skipped(title, "it is configured already")
        elif not _is_valid(entry):
            yield Skipped(title, "its address is not http, https or rsshub")
        else:
            names.add(name)
            yield f"\n[[sources]]\n{tomli_w.dumps(entry)}"


def export_opml(sources: Iterable[SourceSettings]) -> bytes:
    root = ElementTree.Element("opml", version="2.0")
    ElementTree.SubElement(ElementTree.SubElement(root, "head"), "title").text = "hotbrief"
    body = ElementTree.SubElement(root, "body")
    for source in sources:
        if source.kind in _FEED_KINDS and source.url:
            title = source.label or source.name
            ElementTree.SubElement(body, "outline", type="rss", text=title, xmlUrl=source.url)
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True))


def _is_valid(entry: dict[str, str]) -> bool:
    try:
        SourceSettings.model_validate(entry)
    except ValidationError:
        return False
    return True
