from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from math import inf
from typing import Any

from telegram import (
    Bot,
    InlineKeyboardButton,
    InlineKeyboardMarkup,
    LinkPreviewOptions,
    ReplyParameters,
)

from channels.bot_api import BadMarkup, BadPreview, BotApi, Method, TurnedAway, Unchanged
from channels.channel import CannotTell, Moved, Permit, Receipt, Rejected, Trail, Unusable, always
from channels.layout import lay_out
from channels.message import Button, Message
from channels.telegram_html import split_preview, to_parts, to_plain, with_preview
from channels.telegram_probe import Probe

# Links show a forum's General topic under this id, but Telegram refuses it as a thread.
_GENERAL_TOPIC = 1


@dataclass(frozen=True, kw_only=True)
class Telegram:
    api: BotApi
    chat: str
    topic: int | None = None
    link_preview: bool = False
    probe_chat: str | None = None
    """Where copies may be forwarded, to be read."""
    buttons: tuple[Button, ...] = ()
    """Under whatever it sends."""
    seconds_between_posts: float
    can_edit = True
    patience_seconds = inf

    @property
    def address(self) -> str:
        return f"telegram:{self.chat}"

    def render(self, message: Message) -> list[str]:
        parts = to_parts(lay_out(message))
        if self.link_preview:  # on the last part, which has the links, and is the one edited
            urls = (post.article_url for post in message.posts or (message,))
            parts[-1] = with_preview(parts[-1], next(filter(None, urls), ""))
        return parts

    def send(self, part: str, reply_to: str = "", permit: Permit = always) -> Receipt:
        reply = (
            ReplyParameters(int(reply_to), allow_sending_without_reply=True) if reply_to else None
        )
        thread = None if self.topic == _GENERAL_TOPIC else self.topic
        method = partial(Bot.send_message, message_thread_id=thread, reply_parameters=reply)
        if keys := [InlineKeyboardButton(b.label, callback_data=b.data) for b in self.buttons]:
            method = partial(method, reply_markup=InlineKeyboardMarkup.from_column(keys))
        post = self._publish(method, part, permit)
        return Receipt(str(post.message_id), counts_up=post.chat.type == "channel")

    def edit(self, post_id: str, part: str) -> None:
        with suppress(Unchanged):
            self._publish(partial(Bot.edit_message_text, message_id=int(post_id)), part, always)

    def ping(self, is_thorough: bool, permit: Permit = always) -> None:
        methods: list[Method] = [partial(Bot.do_api_request, endpoint="getMe")]
        if is_thorough:  # it takes a post's way through any gateway, and Telegram always refuses it
            methods.append(partial(Bot.send_message, chat_id=self.chat, text=""))
        for method in methods:
            with suppress(Rejected, Unusable, Moved, TurnedAway):
                self.api.call(method, permit)

    def require_findable(self, trail: Trail) -> None:
        if self.probe_chat in (None, self.chat):
            raise CannotTell("`alerts.chat` is not set to a chat of its own")
        if trail.before is None:
            raise CannotTell("the chat is not a channel, or no earlier post in it is known")

    def find(self, part: str, trail: Trail, permit: Permit = always) -> Receipt | None:
        self.require_findable(trail)
        found = Probe(self.api, self.chat, str(self.probe_chat), permit).find(part, trail)
        return Receipt(str(found), counts_up=True) if found else None

    def link_to(self, post_id: str) -> str:
        if not post_id:
            return ""
        if self.chat.startswith("@"):
            return f"https://t.me/{self.chat[1:]}/{post_id}"
        return f"https://t.me/c/{self.chat[4:]}/{post_id}" if self.chat.startswith("-100") else ""

    def at(self, place: str) -> "Telegram":
        return replace(self, chat=place)

    def _publish(self, method: Method, part: str, permit: Permit) -> Any:
        url, part = split_preview(part)
        if url:
            with suppress(BadPreview):  # the post matters more than its picture
                return self._show(
                    method, part, LinkPreviewOptions(is_disabled=False, url=url), permit
                )
        return self._show(method, part, LinkPreviewOptions(is_disabled=True), permit)

    def _show(self, method: Method, part: str, preview: LinkPreviewOptions, permit: Permit) -> Any:
        method = partial(method, chat_id=self.chat, link_preview_options=preview)
        try:
            return self.api.call(partial(method, text=part, parse_mode="HTML"), permit)
        except BadMarkup:
            return self.api.call(partial(method, text=to_plain(part), parse_mode=None), permit)
