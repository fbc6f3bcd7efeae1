"""Reads an HTTP answer to a limit, and words a refusal."""

import zlib
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime

import httpx

from scrapers.errors import Blocked, Gone, Postponed, ScrapeError, TooLarge
from scrapers.page import Page
from scrapers.walls import refuse_wall

MAX_BYTES = 10 * 1024 * 1024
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
    page: Page
    not_modified: bool
    etag: str
    last_modified: str
    moved_to: str
    """Where permanent redirects led."""


async def read_response(response: httpx.Response, moved_to: str) -> Response:
    headers = response.headers
    page = Page(await _body(response), str(response.url), headers.get("Content-Type", ""))
    if not (response.is_success or response.status_code == _NOT_MODIFIED):
        refuse_wall(page)
        raise _refusal(response)
    etag, last_modified = (headers.get(name, "") for name in ("ETag", "Last-Modified"))
    return Response(
        page=page,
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


async def _body(response: httpx.Response) -> bytes:
    # Inflated here, to a limit: httpx would expand a compression bomb whole.
    packed = response.headers.get("Content-Encoding", "").lower() in ("gzip", "deflate")
    inflater = zlib.decompressobj(zlib.MAX_WBITS | 32)
    body = bytearray()
    async for chunk in response.aiter_raw():
        try:
            body += inflater.decompress(chunk, MAX_BYTES + 1 - len(body)) if packed else chunk
        except zlib.error as error:
            raise ScrapeError("its compressed answer is damaged") from error
        if max(len(body), response.num_bytes_downloaded) > MAX_BYTES:
            raise TooLarge("the response is larger than 10 MB")
    return bytes(body)
