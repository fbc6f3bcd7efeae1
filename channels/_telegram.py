import asyncio
import re
import warnings
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta
from functools import partial
from typing import Any

import httpx
from telegram import Bot, LinkPreviewOptions, ReplyParameters, error
from telegram.request import HTTPXRequest
from tenacity import (
    Retrying,
    retry_if_exception_type,
    stop_after_attempt,
    stop_after_delay,
    wait_exponential,
)

from channels._channel import NotSent, OutcomeUnknown, Rejected, SendError
from channels._layout import lay_out
from channels._message import Message
from channels._telegram_html import to_parts, to_plain

# Reading `retry_after` warns that its type will change; both types are handled.
warnings.filterwarnings("ignore", message=".*retry_after.*timedelta")

_BAD_MARKUP = ("parse entities", "entities_too_long")
_CHAT_FIXES = {
    "chat not found": "check `chat`, and add the bot to it",
    "thread not found": "check `topic`",
    "topic_closed": "reopen the topic",
    "rights": "make the bot an administrator that may post",
    "chat_write_forbidden": "make the bot an administrator that may post",
}

_Method = Callable[..., Awaitable[Any]]
"""One of the Bot's, which still needs the bot and the chat."""


class _Unchanged(Rejected):
    pass


class _Unreachable(NotSent):
    pass


class _BadMarkup(Rejected):
    pass


@dataclass
class _Progress:
    """How far a call got. The library's errors do not tell, and a resend depends on it."""

    left: bool = False
    status: int | None = None

    async def on_request(self, request: httpx.Request) -> None:
        request.extensions["trace"] = self._on_step

    async def on_response(self, response: httpx.Response) -> None:
        self.status = response.status_code

    async def _on_step(self, step: str, details: dict[str, Any]) -> None:
        if step.endswith("send_request_headers.started"):
            self.left |= details["request"].method != b"CONNECT"  # that one only asks a proxy


@dataclass(frozen=True, kw_only=True)
class Telegram:
    token: str = field(repr=False)
    chat: str
    api_url: str
    topic: int | None = None
    proxy: str | None = field(default=None, repr=False)
    seconds_between_posts: float
    timeout_seconds: float

    @property
    def address(self) -> str:
        return f"telegram:{self.chat}"

    def render(self, message: Message) -> list[str]:
        return to_parts(lay_out(message))

    def send(self, part: str, reply_to: str = "") -> str:
        reply = (
            ReplyParameters(int(reply_to), allow_sending_without_reply=True) if reply_to else None
        )
        method = partial(Bot.send_message, message_thread_id=self.topic, reply_parameters=reply)
        return str(self._publish(method, part).message_id)

    def edit(self, post_id: str, part: str) -> None:
        with suppress(_Unchanged):
            self._publish(partial(Bot.edit_message_text, message_id=int(post_id)), part)

    def _publish(self, method: _Method, part: str) -> Any:
        retrying = Retrying(
            retry=retry_if_exception_type(_Unreachable),
            stop=stop_after_attempt(3) | stop_after_delay(2),
            wait=wait_exponential(multiplier=0.25),
            reraise=True,
        )
        method = partial(method, link_preview_options=LinkPreviewOptions(is_disabled=True))
        try:
            return retrying(self._attempt, partial(method, text=part, parse_mode="HTML"))
        except _BadMarkup:
            return retrying(self._attempt, partial(method, text=to_plain(part), parse_mode=None))

    def _attempt(self, method: _Method) -> Any:
        progress = _Progress()
        try:
            return asyncio.run(self._call(method, progress))
        except Exception as fault:  # the library leaks many kinds, and any may follow a delivery
            # A relay's error page can repeat the address, which holds the token.
            secret = re.escape(self.token.rpartition(":")[2])
            said = re.sub(secret, "***", str(fault), flags=re.IGNORECASE)
            raise _classified(fault, said, progress) from None

    async def _call(self, method: _Method, progress: _Progress) -> Any:
        # A Bot serves one event loop only. Entering the request, not the Bot, skips getMe.
        request = HTTPXRequest(
            proxy=self.proxy,
            connect_timeout=self.timeout_seconds / 2,
            read_timeout=None,
            write_timeout=None,
            httpx_kwargs={
                "trust_env": False,
                "verify": httpx.create_ssl_context(),
                "event_hooks": {
                    "request": [progress.on_request],
                    "response": [progress.on_response],
                },
            },
        )
        base_url = f"{self.api_url}/bot"
        bot = Bot(self.token, base_url=base_url, request=request, get_updates_request=request)
        async with request, asyncio.timeout(self.timeout_seconds):
            return await method(bot, chat_id=self.chat)


def _classified(fault: Exception, said: str, progress: _Progress) -> SendError:
    match fault:
        case error.RetryAfter(retry_after=wait):
            seconds = wait.total_seconds() if isinstance(wait, timedelta) else wait
            return NotSent(f"Telegram asks to wait {seconds:g} s", seconds)
        case error.InvalidToken():
            return NotSent("Telegram refuses the bot token: check `telegram.token` and `api_url`")
        case error.Forbidden():
            return NotSent(f"Telegram says {said!r}: add the bot to the chat, or start it")
        case error.ChatMigrated():
            return NotSent(f"the chat has moved: set `chat` to {fault.new_chat_id}")
        case error.BadRequest():
            return _refusal(said.lower())
    if not progress.left:
        cause = type(fault.__cause__ or fault).__name__
        return _Unreachable(f"Telegram cannot be reached ({cause}): check `telegram.proxy`")
    if progress.status == 429:
        return NotSent("Telegram is rate-limiting the bot")
    if progress.status in range(300, 500):
        return NotSent(f"HTTP {progress.status}: check `telegram.api_url` and `telegram.proxy`")
    return OutcomeUnknown(f"no clear answer from Telegram ({said or 'timed out'})")


def _refusal(description: str) -> SendError:
    for mark, fix in _CHAT_FIXES.items():
        if mark in description:
            return NotSent(f"Telegram says {description!r}: {fix}")
    if "message is not modified" in description:
        return _Unchanged(description)
    kind = _BadMarkup if any(mark in description for mark in _BAD_MARKUP) else Rejected
    return kind(f"Telegram says {description!r}")
