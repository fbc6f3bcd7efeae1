"""What people say to the bot. Every call raises only `SendError`."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from pydantic import BaseModel, Field, TypeAdapter, ValidationError
from telegram import Bot

from channels.bot_api import BotApi
from channels.channel import Moved, Rejected, SendError, Unusable

Shape = TypeVar("Shape")

# Telegram remembers the last list that any program gave, and `init` needs the last kind.
_KINDS = ["message", "channel_post", "callback_query", "my_chat_member"]
_TOAST_LENGTH = 200
_PEEK_SECONDS = 2


class Party(BaseModel):
    """A chat or a user."""

    id: int
    type: str = ""
    username: str = ""

    def is_named(self, name: str) -> bool:
        return name.casefold() in (str(self.id), f"@{self.username}".casefold())


class Said(BaseModel):
    message_id: int
    date: float
    chat: Party
    text: str = ""
    sender: Party | None = Field(None, alias="from")
    sender_chat: Party | None = None
    forward_origin: Any = None
    forward_date: Any = None
    """From an older Bot API server."""
    via_bot: Any = None

    @property
    def is_second_hand(self) -> bool:
        return bool(self.forward_origin or self.forward_date or self.via_bot)


class Press(BaseModel):
    id: str
    sender: Party = Field(alias="from")
    message: Said | None = None
    data: str = ""


class _Numbered(BaseModel, extra="allow"):
    update_id: int


class Update(BaseModel):
    update_id: int
    message: Said | None = None
    channel_post: Said | None = None
    callback_query: Press | None = None


class _Member(BaseModel):
    status: str


def updates(api: BotApi, offset: int | None, wait_seconds: int) -> list[Update]:
    """Telegram forgets those below `offset`."""
    patient = replace(api, timeout_seconds=api.timeout_seconds + wait_seconds)
    asked = {"offset": offset, "timeout": wait_seconds, "allowed_updates": _KINDS}
    return list(map(_legible, ask(patient, "getUpdates", list[_Numbered], **asked)))


def peek(api: BotApi) -> None:
    """Confirms nothing. It waits long enough for another poller to come back, and so to end it."""
    patient = replace(api, timeout_seconds=api.timeout_seconds + _PEEK_SECONDS)
    ask(patient, "getUpdates", list[_Numbered], timeout=_PEEK_SECONDS, limit=1)


def bot_username(api: BotApi) -> str:
    return ask(api, "getMe", Party).username


def is_administrator(api: BotApi, chat: Party, user: Party) -> bool:
    with suppress(Rejected, Unusable, Moved):
        member = ask(api, "getChatMember", _Member, chat_id=chat.id, user_id=user.id)
        return member.status in ("creator", "administrator")
    return False


def acknowledge(api: BotApi, press: Press, text: str) -> None:
    """Stops the button's spinner, if it is not too late for that."""
    with suppress(SendError):
        ask(api, "answerCallbackQuery", bool, callback_query_id=press.id, text=text[:_TOAST_LENGTH])


def ask(api: BotApi, method: str, shape: type[Shape], **arguments: Any) -> Shape:
    answer = api.call(partial(Bot.do_api_request, endpoint=method, api_kwargs=arguments))
    try:
        return TypeAdapter(shape).validate_python(answer)
    except ValidationError:
        raise Unusable("the answer is not Telegram's", fix="check `telegram.api_url`") from None


def _legible(update: _Numbered) -> Update:
    """One in a shape that we do not know says nothing, and must not hold up the rest."""
    try:
        return Update.model_validate(update.model_dump())
    except ValidationError:
        return Update(update_id=update.update_id)
