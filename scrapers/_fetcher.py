"""HTTP for scrapers, bounded in time and size."""

import asyncio
import ssl
import time
import zlib
from dataclasses import dataclass
from functools import cache

import httpx
from tenacity import (
    AsyncRetrying,
    retry_if_exception_type,
    stop_after_attempt,
    stop_before_delay,
    wait_exponential,
)

from scrapers._errors import Blocked, ScrapeError
from scrapers._page import Page
from scrapers._scraper import Route
from scrapers._walls import refuse_wall

MAX_BYTES = 10 * 1024 * 1024
_MAX_REDIRECTS = 5
_ATTEMPTS = 3
_HEADERS = {
    # A phone's User-Agent changes the sites' markup.
    "User-Agent": "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 "
    "(KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36",
    "Accept-Encoding": "gzip",
}

tls_context = cache(httpx.create_ssl_context)


class _Passing(ScrapeError):
    """A fault that may be gone in a moment."""


@dataclass(frozen=True)
class Fetcher:
    timeout_seconds: float
    """Wall clock for one route, with its redirects and retries."""
    proxy: str | None = None
    cookie: str = ""
    transport: httpx.AsyncBaseTransport | None = None

    def fetch(self, route: Route, until: float = float("inf")) -> Page:
        """Get the route's page, by the monotonic time `until`. Raises only `ScrapeError`."""
        seconds = max(0, min(self.timeout_seconds, until - time.monotonic()))
        retrying = AsyncRetrying(
            retry=retry_if_exception_type(_Passing),
            stop=stop_after_attempt(_ATTEMPTS) | stop_before_delay(seconds),
            wait=wait_exponential(multiplier=0.25),
            reraise=True,
        )
        try:
            # httpx's own timeouts restart with every byte, so a slow drip would defeat them.
            return asyncio.run(asyncio.wait_for(retrying(self._attempt, route), seconds))
        except TimeoutError:
            raise ScrapeError(f"timed out after {seconds:.3g} s") from None

    async def _attempt(self, route: Route) -> Page:
        try:
            async with httpx.AsyncClient(
                proxy=self.proxy,
                transport=self.transport,
                verify=tls_context(),
                trust_env=False,
                timeout=None,
                headers=_HEADERS,
            ) as client:
                return await self._follow(client, route)
        except (httpx.NetworkError, httpx.RemoteProtocolError, httpx.ProxyError) as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                raise ScrapeError("its TLS certificate is not trusted") from error
            through = " through the proxy" if self.proxy else ""
            raise _Passing(f"cannot be reached{through} ({error or 'connection lost'})") from error
        except (httpx.HTTPError, httpx.InvalidURL, ssl.SSLError, zlib.error, ValueError) as error:
            raise ScrapeError(f"unusable answer ({type(error).__name__})") from error

    async def _follow(self, client: httpx.AsyncClient, route: Route) -> Page:
        # Redirects are followed here because httpx reads their bodies without a limit.
        request = client.build_request("GET", route.url, headers=dict(route.headers))
        home = request.url
        for _ in range(_MAX_REDIRECTS + 1):
            if self.cookie and (request.url.scheme, request.url.netloc) == (
                home.scheme,
                home.netloc,
            ):
                request.headers["Cookie"] = self.cookie
            response = await client.send(request, stream=True)
            try:
                if response.next_request is None:
                    return await _page(response)
            finally:
                await response.aclose()
            request = response.next_request
            if request.url.host.startswith("passport."):
                raise Blocked("redirected to a login page")
        raise ScrapeError(f"more than {_MAX_REDIRECTS} redirects")


async def _page(response: httpx.Response) -> Page:
    page = Page(await _body(response), str(response.url), response.headers.get("Content-Type", ""))
    if response.is_success:
        return page
    refuse_wall(page)
    status = response.status_code
    if status in (401, 403, 412, 418, 432):
        raise Blocked(f"HTTP {status}")
    if status == 429:
        raise ScrapeError("rate-limited (HTTP 429)")
    raise (_Passing if status in (408, 500, 502, 503, 504) else ScrapeError)(f"HTTP {status}")


async def _body(response: httpx.Response) -> bytes:
    # Inflated here, to a limit: httpx would expand a compression bomb whole.
    packed = response.headers.get("Content-Encoding", "").lower() in ("gzip", "deflate")
    inflater = zlib.decompressobj(zlib.MAX_WBITS | 32)
    body = bytearray()
    async for chunk in response.aiter_raw():
        body += inflater.decompress(chunk, MAX_BYTES + 1 - len(body)) if packed else chunk
        if max(len(body), response.num_bytes_downloaded) > MAX_BYTES:
            raise ScrapeError("the response is larger than 10 MB")
    return bytes(body)
