import re

from feedparser.encodings import convert_to_utf8

from scrapers._errors import ScrapeError

_ROOT = re.compile(rb"<(?:\w+:)?(rss|feed|RDF|opml)\b")


def without_entities(body: bytes, content_type: str = "") -> bytes:
    """The document as UTF-8, in which no parser can find an entity to expand."""
    headers = {"content-type": content_type or "application/xml"}
    document: bytes = convert_to_utf8(headers, body, {})
    root = _ROOT.search(document)
    if root and b"<!ENTITY" in document[: root.start()]:
        raise ScrapeError("it declares XML entities, which are never expanded")
    # What is left is an article that quotes one, or a declaration in disguise.
    return document.replace(b"<!ENTITY", b"&lt;!ENTITY")
