"""Calls to search and model hosts: bounded by wall clock, retried where that can help."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

import httpx
from tenacity import AsyncRetrying, retry_if_exception, stop_after_attempt, wait_exponential

from scrapers._fetcher import tls_context
from scrapers._response import MAX_BYTES
from scrapers._text import one_line
from service._time import Deadline, OutOfTime

Result = TypeVar("Result")


class CallError(Exception):
    """A backend gave no usable answer."""

    def __init__(self, cause: str, status: int | None = None) -> None:
        super().__init__(f"HTTP {status}: {cause}" if status else cause)
        self.status = status


class Unreachable(CallError):
    def __init__(self, error: Exception) -> None:
        super().__init__(f"cannot be reached ({type(error).__name__}): check `url` and `proxy`")


def call(attempt: Callable[[], Awaitable[Result]], seconds: float, deadline: Deadline) -> Result:
    """Raises `CallError` after `seconds`, or `OutOfTime` if the deadline comes first."""
    retrying = AsyncRetrying(
        retry=retry_if_exception(_may_pass),
        stop=stop_after_attempt(2),
        wait=wait_exponential(multiplier=0.5),
        reraise=True,
    )
    limit = min(seconds, deadline.remaining)
    try:
        # Not httpx's timeouts: a host that drips blank lines would defeat them.
        return asyncio.run(asyncio.wait_for(retrying(attempt), limit))
    except TimeoutError:
        if limit < seconds:
            raise OutOfTime from None
        raise CallError(f"no answer in {seconds:g} s") from None
    except CallError:
        raise
    except Exception as error:  # clients leak their own kinds, as for a proxy that is not SOCKS
        raise Unreachable(error) from error


def _may_pass(error: BaseException) -> bool:
    passing_status = isinstance(error, CallError) and error.status in (429, 500, 502, 503, 504)
    return passing_status or isinstance(error, Unreachable)


def client_options(proxy: str | None, api_key: str) -> dict[str, Any]:
    """For httpx. The environment's proxy is ignored: it would capture a local Ollama too."""
    return {
        "proxy": proxy,
        "trust_env": False,
        "verify": tls_context(),
        "timeout": None,
        "headers": {"Authorization": f"Bearer {api_key}"} if api_key else {},
    }


async def request_json(options: dict[str, Any], method: str, url: str, **request: Any) -> Any:
    body = bytearray()
    try:
        async with (
            httpx.AsyncClient(**options) as client,
            client.stream(method, url, **request) as response,
        ):
            async for chunk in response.aiter_bytes():
                body += chunk
                if len(body) > MAX_BYTES:
                    raise CallError("the answer is larger than 10 MB")
    except httpx.HTTPError as error:
        raise Unreachable(error) from error
    if not response.is_success:
        raise CallError(one_line(body[:4096].decode(errors="replace")), response.status_code)
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        raise CallError("the answer is not JSON") from None
