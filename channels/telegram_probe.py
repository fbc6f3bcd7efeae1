"""Looks for a post in a channel, which a bot can read only by forwarding its messages.

It rests on a channel's message ids counting up by one, which Telegram does not promise.
"""

import re
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from math import inf
from typing import Any

from telegram import Bot

from channels.bot_api import BadToken, BotApi, Method
from channels.channel import (
    CannotTell,
    Moved,
    NotSent,
    Permit,
    Rejected,
    SendError,
    Trail,
    Unusable,
    always,
)
from channels.telegram_html import to_plain, to_shown

_MOST_IDS = 100
# With no later post to stop at, this many missing in a row are taken for the channel's end.
_RUN_OF_MISSING = 20
_SHORT_WAIT_SECONDS = 5


class _Unforwardable(Exception):
    """The message exists: a service message, or any in a chat with protected content."""


@dataclass(frozen=True)
class Probe:
    api: BotApi
    chat: str
    reading_chat: str
    permit: Permit

    def find(self, part: str, trail: Trail) -> int | None:
        assert trail.before is not None
        wanted = {_bare(to_shown(part)), _bare(to_plain(part))}
        end, missing, has_unread = trail.after, 0, False
        for message_id in range(trail.before + 1, trail.before + 1 + _MOST_IDS):
            if message_id == end or (end is None and missing == _RUN_OF_MISSING):
                if has_unread:
                    self._require_readable(trail.others)
                return None
            try:
                text = "" if message_id in trail.others else self._read(message_id)
            except _Unforwardable:
                text, has_unread = "", True
            if text and _bare(text) in wanted:
                return message_id
            missing = missing + 1 if text is None else 0
            has_unread |= text is None
        raise CannotTell("more than {n} messages have come since", n=_MOST_IDS)

    def _require_readable(self, own_ids: tuple[int, ...]) -> None:
        """By the newest of our own posts that has not been deleted.

        Telegram says "not found" of every id when the bot may not read the channel.
        """
        try:
            if all(self._read(own_id) is None for own_id in reversed(own_ids)):
                raise CannotTell("the bot's earlier posts are not found either")
        except _Unforwardable:
            raise CannotTell("the channel's content is protected") from None

    def _read(self, message_id: int) -> str | None:
        """None if Telegram finds no such message."""
        forward = partial(
            Bot.forward_message,
            chat_id=self.reading_chat,
            from_chat_id=self.chat,
            message_id=message_id,
            disable_notification=True,
        )
        try:
            copy = self._patiently(forward, self.permit)
        except (Unusable, Moved) as error:
            # These stop the channel too. Once they are mended, the search can be made.
            if isinstance(error, BadToken) or "the channel chat" in str(error):
                raise
            raise CannotTell(
                "nothing can be forwarded to `alerts.chat`: {why}", why=error
            ) from None
        except Rejected as error:
            if "to forward not found" in str(error):
                return None
            raise _Unforwardable from error
        delete = partial(Bot.delete_message, chat_id=self.reading_chat, message_id=copy.message_id)
        with suppress(SendError):
            self._patiently(delete, always)
        return str(copy.text or "")

    def _patiently(self, method: Method, permit: Permit) -> Any:
        """Sits out a short flood wait, because a search that breaks off starts over."""
        try:
            return self.api.call(method, permit)
        except NotSent as error:
            if (error.retry_after_seconds or inf) > _SHORT_WAIT_SECONDS:
                raise
            time.sleep(error.retry_after_seconds or 0)
        return self.api.call(method, permit)


def _bare(text: str) -> str:
    """Telegram trims white space, and drops some invisible characters."""
    return re.sub(r"\W", "", text) or text.strip()
