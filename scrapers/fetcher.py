"""HTTP for scrapers, bounded in time, size and requests per host."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache

import httpx
from tenacity import AsyncRetrying, retry_if_exception_type, wait_exponential

from scrapers.errors import Blocked, Crowded, ScrapeError
from scrapers.loop import shared_loop
from scrapers.response import MAX_BYTES, Passing, Response, read_response
from scrapers.turns import Turns

_MAX_REDIRECTS = 5
_PERMANENT = (301, 308)
_ATTEMPTS = 3
_HEADERS = {
    # A phone's User-Agent changes the sites' markup.
    "User-Agent": "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 "
    "(KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36",
    "Accept-Encoding": "gzip",
}

tls_context = cache(httpx.create_ssl_context)


@dataclass(frozen=True, kw_only=True)
class Request:
    url: str = field(repr=False)
    moved_to: str = field(default="", repr=False)
    """Asked in place of `url`."""
    method: str = "GET"
    json: object = None
    headers: Mapping[str, str] = field(default_factory=dict)
    secrets: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Headers for the site at `url` only, wherever it redirects."""
    cookies_from: str = ""
    proxy: str | None = field(default=None, repr=False)
    user_agent: str = ""
    max_bytes: int = MAX_BYTES


class Fetcher:
    def __init__(
        self, timeout_seconds: float, transport: httpx.AsyncBaseTransport | None = None
    ) -> None:
        self._timeout_seconds = timeout_seconds
        self._transport = transport
        self._tls = tls_context()
        self._loop = shared_loop()
        self._slots: dict[str, asyncio.Semaphore] = {}

    def fetch(self, request: Request, until: float = float("inf"), waited: float = 0) -> Response:
        """The answer, by the monotonic time `until`. Raises only `ScrapeError`.

        `waited` is the seconds that its source has already lost to others.
        """
        turns = Turns(self._slots, self._timeout_seconds, until, waited)
        return asyncio.run_coroutine_threadsafe(self._attempts(request, turns), self._loop).result()

    async def _attempts(self, request: Request, turns: Turns) -> Response:
        seconds = max(0, turns.seconds_left)
        retrying = AsyncRetrying(
            retry=retry_if_exception_type(Passing),
            stop=lambda state: (
                state.attempt_number == _ATTEMPTS or state.upcoming_sleep >= turns.seconds_left
            ),
            wait=wait_exponential(multiplier=0.25),
            reraise=True,
        )
        try:
            # httpx's own timeouts restart with every byte, so a slow drip would defeat them.
            async with turns.timed():
                return await retrying(self._attempt, request, turns)
        except TimeoutError:
            if turns.was_crowded_out:
                raise Crowded("timed out behind other requests", code="timed_out") from None
            template = "timed out after {seconds:.3g} s"
            raise ScrapeError(template, code="timed_out", seconds=seconds) from None

    async def _attempt(self, request: Request, turns: Turns) -> Response:
        agent = {"User-Agent": request.user_agent} if request.user_agent else {}
        try:
            async with httpx.AsyncClient(
                proxy=request.proxy,
                transport=self._transport,
                verify=self._tls,
                trust_env=False,
                timeout=None,
                headers=_HEADERS | agent,
            ) as client:
                if request.cookies_from:
                    address = request.cookies_from
                    async with turns.at(host_of(address)), client.stream("GET", address):
                        pass
                return await _follow(client, request, turns)
        except (httpx.NetworkError, httpx.RemoteProtocolError, httpx.ProxyError) as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                raise ScrapeError(
                    "its TLS certificate is not trusted", code="certificate"
                ) from error
            cause = str(error) or "connection lost"
            if request.proxy:
                template = "cannot be reached through the proxy ({cause})"
                raise Passing(template, code="proxy", cause=cause) from error
            raise Passing("cannot be reached ({cause})", code="unreachable", cause=cause) from error
        except ScrapeError:
            raise
        except Exception as error:  # httpx lets the errors of socksio, anyio and ssl through
            fault = error.exceptions[0] if isinstance(error, ExceptionGroup) else error
            template, code = "unusable answer ({cause})", ""
            if request.proxy:
                template, code = "unusable answer ({cause}) through the proxy", "proxy"
            raise ScrapeError(template, code=code, cause=type(fault).__name__) from error


def host_of(url: str) -> str:
    return url.partition("://")[2].partition("/")[0].partition("?")[0].rpartition("@")[2].lower()


async def _follow(client: httpx.AsyncClient, asked: Request, turns: Turns) -> Response:
    # Redirects are followed here because httpx reads their bodies without a limit.
    home, moved_to, permanent = httpx.URL(asked.url), asked.moved_to, True
    request = client.build_request(
        asked.method, moved_to or home, headers=dict(asked.headers), json=asked.json
    )
    for _ in range(_MAX_REDIRECTS + 1):
        at_home = _is_home(request.url, home)
        if at_home:
            request.headers.update(asked.secrets)
        auth = (home.username, home.password) if at_home and home.userinfo else None
        async with turns.at(host_of(str(request.url))):
            response = await client.send(request, stream=True, auth=auth)
            try:
                if response.next_request is None:
                    return await read_response(response, moved_to, asked.max_bytes)
            finally:
                await response.aclose()
        request = response.next_request
        for name in asked.secrets:
            request.headers.pop(name, None)
        if request.url.host.startswith("passport."):
            raise Blocked("redirected to a login page")
        if permanent := permanent and response.status_code in _PERMANENT:
            moved_to = str(request.url)
    raise ScrapeError("more than {n} redirects", n=_MAX_REDIRECTS)


def _is_home(url: httpx.URL, home: httpx.URL) -> bool:
    return url.netloc == home.netloc and url.scheme in (home.scheme, "https")
