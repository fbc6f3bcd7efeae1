"""One call to Telegram's Bot API, and what its failure means."""

import asyncio
import logging
import re
import warnings
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cache, partial
from typing import Any

import httpx
from telegram import Bot, error
from telegram.request import HTTPXRequest
from tenacity import (
    Retrying,
    retry_if_exception,
    stop_after_attempt,
    stop_before_delay,
    wait_exponential,
)

from channels.attempt import in_background
from channels.channel import (
    LONGEST_WAIT_SECONDS,
    Contested,
    Moved,
    NotSent,
    Permit,
    Rejected,
    SendError,
    Unexplained,
    Unusable,
    always,
    long_wait,
    unanswered,
    unreachable,
)

# Reading `retry_after` warns that its type will change; both types are handled.
warnings.filterwarnings("ignore", message=".*retry_after.*timedelta")
# The library's own types insist on fields that an older Bot API server does not send.
warnings.filterwarnings("ignore", message=".*do_api_request")
# It logs a traceback for each answer that is not JSON, and then raises what we report anyway.
logging.getLogger("telegram.request").setLevel(logging.CRITICAL)

_tls_context = cache(httpx.create_ssl_context)
_BAD_MARKUP = "parse entities|entities_too_long"
_BAD_PREVIEW = "webpage_|wrong http url|url_invalid"
_BAD_MESSAGE = r"too.long|(text|message).(is )?empty|utf-8|message (to \w+( \w+)? not f|can't be)"
_SAYS_TEMPLATE = "Telegram says {words!r}"
_CHAT_FIX = "check `chat`, and add the bot to it"
_RIGHTS_FIX = "make the bot an administrator that may post"
_CHAT_FIXES = {
    "chat not found": _CHAT_FIX,
    "peer_id_invalid": _CHAT_FIX,
    "thread not found": "check `topic`",
    "topic_closed": "reopen the topic",
    "rights": _RIGHTS_FIX,
    "no write access": _RIGHTS_FIX,
    "chat_write_forbidden": _RIGHTS_FIX,
    "chat_send_plain_forbidden": _RIGHTS_FIX,
    "chat_admin_required": _RIGHTS_FIX,
    "member list is inaccessible": _RIGHTS_FIX,
    "chat_restricted": "check in Telegram why the chat, or the bot in it, is restricted",
    "frozen_method_invalid": "check with @BotFather whether the bot is frozen",
}

Method = Callable[..., Awaitable[Any]]
"""One of the Bot's, with every argument but the bot."""


class Unchanged(Rejected):
    pass


class BadToken(Unusable):
    pass


class TurnedAway(NotSent):
    """By something in front of Telegram."""


class _Withheld(Exception):
    pass


class BadMarkup(Rejected):
    pass


class BadPreview(Rejected):
    pass


class _Lookups(ThreadPoolExecutor):
    """The process would wait at its exit for an executor's own threads."""

    def submit(self, call: Callable[..., Any], /, *arguments: Any, **options: Any) -> Future[Any]:
        return in_background(partial(call, *arguments, **options))


@dataclass
class _Progress:
    """How far a call got. The library's errors do not tell, and a resend depends on it."""

    permit: Permit
    left: bool = False
    status: int | None = None

    async def on_request(self, request: httpx.Request) -> None:
        request.extensions["trace"] = self._on_step

    async def on_response(self, response: httpx.Response) -> None:
        self.status = response.status_code

    async def _on_step(self, step: str, details: dict[str, Any]) -> None:
        # CONNECT only asks a proxy. The call is in the body, so nothing happens before that.
        if step.endswith("send_request_body.started") and details["request"].method != b"CONNECT":
            if not self.permit():
                raise _Withheld
            self.left = True


@dataclass(frozen=True, kw_only=True)
class BotApi:
    token: str = field(repr=False)
    api_url: str
    proxy: str | None = field(default=None, repr=False)
    timeout_seconds: float

    def call(self, method: Method, permit: Permit = always) -> Any:
        """Retries only what never left. Raises only `SendError`."""
        retrying = Retrying(
            retry=retry_if_exception(lambda fault: getattr(fault, "code", "") == "unreachable"),
            stop=stop_after_attempt(3) | stop_before_delay(min(2, self.timeout_seconds / 2)),
            wait=wait_exponential(multiplier=0.25),
            reraise=True,
        )
        return retrying(self._attempt, method, permit)

    def _attempt(self, method: Method, permit: Permit) -> Any:
        progress = _Progress(permit)
        loop = asyncio.new_event_loop()  # asyncio.run would wait for a name lookup that hangs
        loop.set_default_executor(_Lookups())
        try:
            return loop.run_until_complete(self._call(method, progress))
        except Exception as fault:  # the library leaks many kinds, and any may follow a delivery
            # A relay's error page can repeat the address, which holds the token.
            secret = re.escape(self.token.rpartition(":")[2])
            said = re.sub(secret, "***", str(fault), flags=re.IGNORECASE)
            raise _classified(fault, said, progress) from None
        finally:
            loop.run_until_complete(loop.shutdown_asyncgens())
            loop.close()

    async def _call(self, method: Method, progress: _Progress) -> Any:
        # A Bot serves one event loop only. Entering the request, not the Bot, skips getMe.
        request = HTTPXRequest(
            proxy=self.proxy,
            connect_timeout=self.timeout_seconds / 2,
            read_timeout=None,
            write_timeout=None,
            httpx_kwargs={
                "trust_env": False,
                "verify": _tls_context(),
                "event_hooks": {
                    "request": [progress.on_request],
                    "response": [progress.on_response],
                },
            },
        )
        base_url = f"{self.api_url}/bot"
        bot = Bot(self.token, base_url=base_url, request=request, get_updates_request=request)
        async with request, asyncio.timeout(self.timeout_seconds):
            return await method(bot)


def _classified(fault: Exception, said: str, progress: _Progress) -> SendError:
    if isinstance(fault.__cause__, _Withheld):
        return NotSent("the pass ended before the call was made")
    match fault:
        case error.RetryAfter(retry_after=wait):
            return _flood_wait(wait.total_seconds() if isinstance(wait, timedelta) else wait)
        case error.InvalidToken():
            fix = "check `telegram.token` and `api_url`"
            return BadToken("Telegram refuses the bot token", fix=fix)
        case error.Forbidden():
            return Unusable(_SAYS_TEMPLATE, fix="add the bot to the chat, or start it", words=said)
        case error.ChatMigrated():
            return Moved(str(fault.new_chat_id))
        case error.Conflict() if re.search("webhook|getupdates", said, re.IGNORECASE):
            return _conflict(said.lower())
        case error.BadRequest():
            return _refusal(said.lower())
    return _unrefused(fault, said, progress)


def _unrefused(fault: Exception, said: str, progress: _Progress) -> SendError:
    """Telegram itself has said nothing."""
    if not progress.left:
        cause = type(fault.__cause__ or fault).__name__
        return unreachable("Telegram", cause, fix="check `telegram.proxy`")
    if progress.status == 429:
        return NotSent("Telegram is rate-limiting the bot", code="rate_limited")
    if progress.status in range(300, 500):
        fix = "check `telegram.api_url` and `telegram.proxy`"
        return TurnedAway("HTTP {status}", fix=fix, status=progress.status)
    return unanswered("Telegram", said or "timed out")


def _flood_wait(seconds: float) -> NotSent:
    if seconds >= LONGEST_WAIT_SECONDS:
        return long_wait("Telegram", code="rate_limited")
    return NotSent("Telegram asks to wait {s:g} s", seconds, code="rate_limited", s=seconds)


def _conflict(description: str) -> Contested:
    if "webhook" in description:
        return Contested(
            "the bot has a webhook, so Telegram sends its commands to another program",
            fix="give hotbrief a bot of its own, or remove the webhook in that program",
            code="webhook",
        )
    return Contested(
        "another program polls the same bot, and takes its commands",
        fix="stop that program, or give hotbrief a bot of its own; replicas must share one store",
        code="other_poller",
    )


def _refusal(description: str) -> SendError:
    for mark, fix in _CHAT_FIXES.items():
        if mark in description:
            return Unusable(_SAYS_TEMPLATE, fix=fix, words=description)
    if "message is not modified" in description:
        return Unchanged(description)
    for kind, marks in (
        (BadMarkup, _BAD_MARKUP),
        (BadPreview, _BAD_PREVIEW),
        (Rejected, _BAD_MESSAGE),
    ):
        if re.search(marks, description):
            return kind(_SAYS_TEMPLATE, words=description)
    return Unexplained(_SAYS_TEMPLATE, words=description)
