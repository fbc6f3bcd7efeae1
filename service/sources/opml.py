"""Subscription lists in OPML."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count
from xml.etree import ElementTree

import tomli_w
from pydantic import ValidationError

from scrapers.fetcher import host_of
from scrapers.text import one_line
from service.config.sources import SourceSettings
from service.sources.opml_file import Skipped, read_opml

_FEED_KINDS = ("feed", "rsshub")
_NAME_LENGTH = 60


def import_opml(body: bytes, known: Sequence[SourceSettings]) -> Iterator[str | Skipped]:
    """A `[[sources]]` entry for each feed that is not known. Raises `ScrapeError`."""
    names, urls = {source.name for source in known}, {source.url for source in known}
    listed: set[str] = set()
    for feed in read_opml(body):
        if isinstance(feed, Skipped):
            yield feed
            continue
        url = feed.url.replace("feed://", "http://", 1).removeprefix("feed:")
        if url in listed:  # in another folder
            continue
        listed.add(url)
        title = one_line(feed.title.replace(",", " "), _NAME_LENGTH) or host_of(url)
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
