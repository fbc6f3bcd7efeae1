"""Reads an HTTP answer to a limit, and words a refusal."""

import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from email.utils import parsedate_to_datetime

import httpx

from scrapers.errors import Blocked, Gone, Oversized, Postponed, ScrapeError
from scrapers.page import Page
from scrapers.spool import Spool
from scrapers.walls import refuse_wall

MEGABYTE = 1024 * 1024
MAX_BYTES = 10 * MEGABYTE
_GZIP = b"\x1f\x8b"
_INFLATED = ("gzip", "x-gzip", "deflate")
_UNREAD_COMPRESSION = re.compile(r"\b(br|zstd|compress|bzip2|xz|lzma|dcb|dcz|sdch)\b|gzip *,")
_NOT_MODIFIED = 304
_REFUSALS = (401, 403, 412, 418, 432)
_GONE = (404, 410)
_PASSING = (408, 500, 502, 503, 504)
_LONGEST_WAIT_SECONDS = 86_400
_UNDATED_WAIT_SECONDS = 600


class Passing(ScrapeError):
    """A fault that may be gone in a moment."""


@dataclass(frozen=True, kw_only=True)
class Response:
    head: Page
    """The page without its body."""
    body: Spool
    not_modified: bool
    etag: str
    last_modified: str
    moved_to: str
    """Where permanent redirects led."""

    @property
    def page(self) -> Page:
        return replace(self.head, body=self.body.read())


async def read_response(response: httpx.Response, moved_to: str, max_bytes: int) -> Response:
    headers = response.headers
    kind, date = (headers.get(name, "") for name in ("Content-Type", "Date"))
    if not (response.is_success or response.status_code == _NOT_MODIFIED):
        body = b""
        with suppress(ScrapeError):  # the status says more than a fault of its page
            body = (await _body(response, MEGABYTE)).read()
        refuse_wall(Page(body))
        raise _refusal(response)
    etag, last_modified = (headers.get(name, "") for name in ("ETag", "Last-Modified"))
    return Response(
        head=Page(b"", str(response.url), kind, server_date=date),
        body=await _body(response, max_bytes),
        not_modified=response.status_code == _NOT_MODIFIED,
        # httpx could not send anything else back.
        etag=etag if etag.isascii() else "",
        last_modified=last_modified if last_modified.isascii() else "",
        moved_to=moved_to,
    )


def _refusal(response: httpx.Response) -> ScrapeError:
    status = response.status_code
    if (seconds := retry_after(response.headers)) > 0:
        return Postponed(status, min(seconds, _LONGEST_WAIT_SECONDS))
    if status in _REFUSALS:
        return Blocked(f"HTTP {status}")
    if status == httpx.codes.TOO_MANY_REQUESTS:
        return ScrapeError("rate-limited (HTTP 429)", code="rate_limited")
    kind = Gone if status in _GONE else Passing if status in _PASSING else ScrapeError
    return kind("HTTP {status}", code=f"http_{status // 100}xx", status=status)


def retry_after(headers: httpx.Headers) -> float:
    """A date is measured against the server's own clock."""
    if not (value := headers.get("Retry-After", "").strip()) or value.isdecimal():
        return float(value or 0)
    with suppress(KeyError, ValueError, TypeError):
        then, now = map(parsedate_to_datetime, (value, headers["Date"]))
        return (then - now).total_seconds()
    return _UNDATED_WAIT_SECONDS


async def _body(response: httpx.Response, max_bytes: int) -> Spool:
    # Inflated here, to a limit: httpx would expand a compression bomb whole.
    packing = response.headers.get("Content-Encoding", "").lower()
    body, inflater = Spool(), None
    async for chunk in response.aiter_raw():
        if _UNREAD_COMPRESSION.search(packing):
            template = "it is compressed with {packing}, though only gzip was asked for"
            raise ScrapeError(template, code="compression", packing=packing[:40])
        # A file such as `feed.xml.gz` comes without the header.
        if not (inflater or body.size) and (packing in _INFLATED or chunk.startswith(_GZIP)):
            is_bare = packing == "deflate" and chunk[0] & 0x0F != zlib.DEFLATED and chunk[0] != 0x1F
            inflater = zlib.decompressobj(-zlib.MAX_WBITS if is_bare else zlib.MAX_WBITS | 32)
        for piece in _inflated(inflater, chunk) if inflater else [chunk]:
            if max(body.size + len(piece), response.num_bytes_downloaded) > max_bytes:
                raise Oversized(max_bytes / MEGABYTE)
            body.write(piece)
    return body


def _inflated(inflater: "zlib._Decompress", chunk: bytes) -> Iterator[bytes]:
    try:
        yield inflater.decompress(chunk, MEGABYTE)
        while not inflater.eof and (
            piece := inflater.decompress(inflater.unconsumed_tail, MEGABYTE)
        ):
            yield piece
    except zlib.error as error:
        raise ScrapeError("its compressed answer is damaged") from error
