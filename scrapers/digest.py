"""Tells whether a feed's entries have changed, without parsing it.

This runs outside the worker, so each pattern must take linear time on any input.
"""

import hashlib
import re

_ENTRY = re.compile(rb"<(?:\w{1,20}:)?(?:item|entry)[\s/>]", re.IGNORECASE)
_LAST_ENTRY_END = re.compile(rb"(?s:.*)</(?:\w{1,20}:)?(?:item|entry)>", re.IGNORECASE)
_FEED_END = re.compile(rb"</(?:\w{1,20}:)?(?:rss|feed|rdf)>", re.IGNORECASE)
_COMMENT = re.compile(rb"<!--[^<>]{0,500}-->")
_JSON = re.compile(rb"(?:\xef\xbb\xbf)?\s{0,100}\{")
# As far from either end as an entry is looked for.
_REACH = 64 * 1024
_MOST_COMMENTS = 10_000


def page_digest(body: bytes) -> str:
    return hashlib.sha256(body).hexdigest()[:20]


def feed_digest(body: bytes) -> str:
    """Of the entries alone: build dates and generators' comments change with each request."""
    entries = _json_entries(body) if _JSON.match(body) else _xml_entries(body)
    return page_digest(body if entries is None else entries)


def _xml_entries(body: bytes) -> bytes | None:
    """None unless the feed is whole, and it is plain where they end."""
    tail = max(0, len(body) - _REACH)
    first, last = _ENTRY.search(body, 0, _REACH), _LAST_ENTRY_END.match(body, tail)
    if not (first and last):
        is_empty = not (first or last or tail) and _FEED_END.search(body)
        return b"no entries" if is_empty else None
    if _ENTRY.search(body, last.end()) or not _FEED_END.search(body, last.end()):
        return None
    return _COMMENT.sub(b"", body[first.start() : last.end()], _MOST_COMMENTS)


def _json_entries(body: bytes) -> bytes | None:
    start, end = body.find(b'"items"'), body.rfind(b"]")
    return body[start:end] if 0 <= start < end and b"}" in body[end:] else None
