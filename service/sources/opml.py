"""Subscription lists in OPML."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, count
from xml.etree import ElementTree

import tomli_w
from pydantic import ValidationError

from scrapers.fetcher import host_of
from scrapers.text import one_line
from service.config.groups import folders_in
from service.config.sources import SourceSettings
from service.sources.opml_file import Feed, Skipped, read_opml

_FEED_KINDS = ("feed", "rsshub")
_NAME_LENGTH = 60


def import_opml(body: bytes, known: Sequence[SourceSettings]) -> Iterator[str | Skipped]:
    """A `[[sources]]` entry for each feed that is not known. Raises `ScrapeError`."""
    names, by_url = {source.name for source in known}, {source.url: source for source in known}
    listings: dict[str, list[Feed]] = {}  # a feed is listed once in each of its folders
    for feed in read_opml(body):
        if isinstance(feed, Skipped):
            yield feed
        else:
            url = feed.url.replace("feed://", "http://", 1).removeprefix("feed:")
            listings.setdefault(url, []).append(feed)
    for url, feeds in listings.items():
        title, groups = _title(feeds[0].title, url), _groups(feeds)
        choices = chain([title], (f"{title} {number}" for number in count(2)))
        name = next(choice for choice in choices if choice not in names)
        entry = {
            "name": name,
            "kind": "rsshub" if url.startswith("rsshub:") else "feed",
            "url": url,
            **({"group": groups if groups[1:] else groups[0]} if groups else {}),
        }
        if url in by_url:
            lacking = ", ".join(group for group in groups if group not in by_url[url].group)
            hint = lacking and f", though its `group` lacks {lacking}"
            yield Skipped(title, f"it is configured already{hint}")
        elif not _is_valid(entry):
            yield Skipped(title, "its address is not http, https or rsshub")
        else:
            names.add(name)
            yield f"\n[[sources]]\n{tomli_w.dumps(entry)}"


def export_opml(sources: Iterable[SourceSettings]) -> bytes:
    root = ElementTree.Element("opml", version="2.0")
    ElementTree.SubElement(ElementTree.SubElement(root, "head"), "title").text = "hotbrief"
    outlines = {"": ElementTree.SubElement(root, "body")}

    def folder(path: str) -> ElementTree.Element:
        if path not in outlines:
            outer, _, name = path.rpartition("/")
            outlines[path] = ElementTree.SubElement(folder(outer), "outline", text=name, title=name)
        return outlines[path]

    feeds = [source for source in sources if source.kind in _FEED_KINDS and source.url]
    # Every first group comes before any second one, so that an import keeps the order.
    first = ((feed, feed.group[0] if feed.group else "") for feed in feeds)
    others = ((feed, group) for feed in feeds for group in feed.group[1:])
    for source, group in chain(first, others):
        title, url = source.label or source.name, source.url or ""
        ElementTree.SubElement(folder(group), "outline", type="rss", text=title, xmlUrl=url)
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True))


def _as_name(title: str) -> str:
    return one_line(title.replace(",", " "), _NAME_LENGTH)


def _title(title: str, url: str) -> str:
    """A reader that knows no title gives the address, which may hold a key and would be shown."""
    is_address = title.startswith(("http://", "https://", "feed:", "rsshub://"))
    return ("" if is_address else _as_name(title)) or host_of(url)


def _groups(feeds: Iterable[Feed]) -> list[str]:
    """The first leads, as it names the feed's section in a digest."""
    paths = (folders_in(group) for feed in feeds for group in feed.groups)
    tidied = ("/".join(filter(None, map(_as_name, folders))) for folders in paths)
    groups = list(dict.fromkeys(filter(None, tidied)))
    return groups[:1] + sorted(groups[1:])


def _is_valid(entry: Mapping[str, object]) -> bool:
    try:
        SourceSettings.model_validate(entry)
    except ValidationError:
        return False
    return True
