"""Calls to search and model hosts: bounded by wall clock, retried where that can help."""

import asyncio
import json
import random
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from typing import Any, TypeVar

import httpx
from tenacity import AsyncRetrying, RetryCallState, retry_if_exception, stop_after_attempt

from scrapers.fetcher import tls_context
from scrapers.loop import shared_loop
from scrapers.response import MAX_BYTES, retry_after
from scrapers.text import one_line
from service.common.reasons import Fault
from service.common.timing import Deadline, OutOfTime

Result = TypeVar("Result")

_PASSING_STATUSES = (408, 429, 500, 502, 503, 504, *range(520, 530))
_LONGEST_PAUSE_SECONDS = 10


class CallError(Fault):
    """A backend gave no usable answer."""

    status: int | None = None
    retry_after: float = 0


class HostError(CallError):
    """A refusal in the host's own words."""

    def __init__(self, said: str, status: int | None = None, retry_after: float = 0) -> None:
        template = "HTTP {status}: {said}" if status else "{said}"
        if status and not said.strip():
            template = "HTTP {status}"
        super().__init__(template, code=f"http_{status or 200}", status=status or 0, said=said)
        self.said, self.status, self.retry_after = said, status, retry_after


class TimedOut(CallError):
    def __init__(self, seconds: float) -> None:
        super().__init__("no answer in {seconds:.3g} s", code="timed_out", seconds=seconds)


class Unreachable(CallError):
    def __init__(self, error: Exception) -> None:
        fix, cause = "check `url` and `proxy`", type(error).__name__
        super().__init__("cannot be reached ({cause})", fix, "unreachable", cause=cause)


def call(attempt: Callable[[], Awaitable[Result]], seconds: float, deadline: Deadline) -> Result:
    """Raises `CallError` after `seconds`, or `OutOfTime` if the deadline comes first."""
    retrying = AsyncRetrying(
        retry=retry_if_exception(_may_pass),
        stop=stop_after_attempt(2),
        wait=_pause,
        reraise=True,
    )
    limit = min(seconds, deadline.remaining)
    try:
        # Not httpx's timeouts: a host that drips blank lines would defeat them. And not
        # asyncio.run, which would wait for a name lookup that hangs.
        bounded: Coroutine[Any, Any, Result] = asyncio.wait_for(retrying(attempt), limit)
        return asyncio.run_coroutine_threadsafe(bounded, shared_loop()).result()
    except TimeoutError:
        if limit < seconds:
            raise OutOfTime from None
        raise TimedOut(seconds) from None
    except CallError:
        raise
    except Exception as error:  # clients leak their own kinds, as for a proxy that is not SOCKS
        raise Unreachable(error) from error


def _may_pass(error: BaseException) -> bool:
    if not isinstance(error, CallError) or error.retry_after > _LONGEST_PAUSE_SECONDS:
        return False
    return error.status in _PASSING_STATUSES or isinstance(error, Unreachable)


def _pause(state: RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    # Spread out, or calls that failed together would come back together.
    return max(getattr(error, "retry_after", 0), random.uniform(0.4, 0.8))


def client_options(proxy: str | None, api_key: str) -> dict[str, Any]:
    """For httpx. The environment's proxy is ignored: it would capture a local Ollama too."""
    return {
        "proxy": proxy,
        "trust_env": False,
        "verify": tls_context(),
        "timeout": None,
        "headers": {"Authorization": f"Bearer {api_key}"} if api_key else {},
    }


async def request_json(options: dict[str, Any], method: str, url: str, **details: Any) -> Any:
    body = bytearray()
    try:
        async with (
            httpx.AsyncClient(**options) as client,
            client.stream(method, url, **details) as response,
        ):
            async for chunk in response.aiter_bytes():
                body += chunk
                if len(body) > MAX_BYTES:
                    raise CallError("the answer is larger than 10 MB")
    except httpx.HTTPError as error:
        raise Unreachable(error) from error
    if not response.is_success:
        raise HostError(_readable(body[:8192]), response.status_code, retry_after(response.headers))
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        raise CallError("the answer is not JSON") from None


def _readable(error_body: bytearray) -> str:
    """With any JSON escapes spelled out."""
    with suppress(ValueError, RecursionError):
        return one_line(json.dumps(json.loads(error_body), ensure_ascii=False))
    return one_line(error_body.decode(errors="replace"))
