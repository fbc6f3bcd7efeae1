"""Questions to Telegram that post nothing and change nothing. All raise `SendError`."""

from typing import TypeVar

from pydantic import BaseModel

from channels.channel import Unusable
from channels.telegram_updates import ask
from service.config.channels import TelegramSettings
from service.context.wiring import bot_api

Shape = TypeVar("Shape")


class _Rights(BaseModel):
    status: str = ""
    is_member: bool = True
    can_post_messages: bool = False
    can_send_messages: bool = True


class Chat(BaseModel):
    id: int
    type: str
    username: str = ""
    title: str = ""
    first_name: str = ""
    is_forum: bool = False
    permissions: _Rights = _Rights()


class _User(BaseModel):
    username: str


class _Happening(BaseModel):
    chat: Chat | None = None


class _Update(BaseModel):
    message: _Happening | None = None
    channel_post: _Happening | None = None
    my_chat_member: _Happening | None = None


def bot_name(telegram: TelegramSettings) -> str:
    return "@" + _ask(telegram, "getMe", _User).username


def recent_chats(telegram: TelegramSettings) -> list[Chat]:
    """Where the bot was added or written to. With no offset, Telegram keeps the updates."""
    updates = _ask(telegram, "getUpdates", list[_Update])
    chats = (news.chat for update in updates for _, news in update if news and news.chat)
    return list({chat.id: chat for chat in chats}.values())


def require_posting(telegram: TelegramSettings, chat_id: str, topic: int | None = None) -> None:
    chat = _ask(telegram, "getChat", Chat, chat_id=chat_id)
    if topic and not (chat.is_forum or chat.type == "private"):
        raise Unusable("{chat} has no topics", fix="check `topic`", chat=chat_id)
    if chat.type == "private":  # which Telegram knows only once its user has started the bot
        return
    bot_id = telegram.token.get_secret_value().partition(":")[0]
    bot = _ask(telegram, "getChatMember", _Rights, chat_id=chat_id, user_id=bot_id)
    if bot.status in ("left", "kicked") or not bot.is_member:
        fix = "add it as an administrator that may post"
        raise Unusable("the bot is not in {chat}", fix=fix, chat=chat_id)
    if chat.type == "channel":
        may_post = bot.can_post_messages
    else:
        is_allowed = bot.can_send_messages and chat.permissions.can_send_messages
        may_post = is_allowed or bot.status == "administrator"
    if not may_post:
        fix = "make it an administrator that may post"
        raise Unusable("the bot may not post in {chat}", fix=fix, chat=chat_id)


def _ask(telegram: TelegramSettings, method: str, shape: type[Shape], **arguments: str) -> Shape:
    return ask(bot_api(telegram), method, shape, **arguments)
