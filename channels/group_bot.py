"""What the group bots of Feishu, WeCom and DingTalk have in common. A part is an unsigned body."""

import json
from abc import ABC, abstractmethod
from typing import Any, ClassVar

import httpx

from channels.bot_answers import bot_refusal
from channels.bot_markdown import Dialect
from channels.channel import Permit, Receipt, SendError, always
from channels.keys import key_of
from channels.layout import lay_out
from channels.message import Message
from channels.outline import Span, one_line, printable
from channels.poster import Poster, short_object

Body = dict[str, Any]

_HEADERS = {"Content-Type": "application/json; charset=utf-8"}
# For text that is not Markdown, where these would still make a mention or an emoji.
_HARMLESS = str.maketrans("<>@[]", "＜＞＠［］")
_TITLE_BYTES = 150  # about what a phone shows of one
_REQUEST_BYTES = 20_000
_SIGNATURE_BYTES = 100


class GroupBot(Poster, ABC):
    path: ClassVar[str]
    """A pattern for the path of its address, on any host."""
    dialect: ClassVar[Dialect]
    can_sign: ClassVar[bool] = True
    # 15 a minute. Of the 20 that WeCom and DingTalk take, that leaves some for alerts.
    usual_pace_seconds: ClassVar[float] = 4
    text_bytes: ClassVar[int] = 9000  # so that it fits a request even if JSON doubles it
    patience_seconds = 3 * 3600

    @property
    def address(self) -> str:
        return f"bot:{key_of(self._bare_url)}"

    def render(self, message: Message) -> list[str]:
        headline = message.headline or next((post.headline for post in message.posts), "")
        title = _cut(one_line(headline), _TITLE_BYTES).translate(_HARMLESS) or "hotbrief"
        spans = self._below(title, lay_out(message, can_reply=False))
        texts = self.dialect.parts(spans, self._room(title), self._size)
        return [_dumps(self._rich(title, text or "…")) for text in texts]

    def render_plain(self, text: str) -> str:
        """One part without markup, cut to fit."""
        return _dumps(self._plain(_cut(printable(text).translate(_HARMLESS), self.text_bytes)))

    def send(self, part: str, reply_to: str = "", permit: Permit = always) -> Receipt:
        url, body = self._bare_url, json.loads(part)
        if self.secret:
            url, body = self._signed(url, body)
        self._post(url, _dumps(body).encode(), _HEADERS, permit, self._refusal)
        return Receipt("")

    @abstractmethod
    def _rich(self, title: str, markdown: str) -> Body: ...

    def _plain(self, text: str) -> Body:
        return {"msgtype": "text", "text": {"content": text}}

    def _signed(self, url: str, body: Body) -> tuple[str, Body]:
        return url, body

    def _below(self, title: str, spans: list[Span]) -> list[Span]:
        """What is left to show beside the title."""
        return spans

    def _room(self, title: str) -> int:
        return _REQUEST_BYTES - _SIGNATURE_BYTES - len(_dumps(self._rich(title, "")).encode())

    def _size(self, markdown: str) -> int:
        return len(_dumps(markdown).encode()) - len('""')

    @property
    def _bare_url(self) -> str:
        """Without the spaces and the old signature that a pasted address may have."""
        start, _, query = self.url.replace(" ", "").partition("#")[0].partition("?")
        kept = [p for p in query.split("&") if p.partition("=")[0] not in ("", "timestamp", "sign")]
        return f"{start}?{'&'.join(kept)}".removesuffix("?")

    def _refusal(self, answer: httpx.Response) -> SendError | None:
        status = 200 if answer.is_success else answer.status_code
        secrets = f"{self._bare_url} {self.secret}"
        error = bot_refusal(self.whom, status, short_object(answer), secrets)
        return error or self._status_refusal(answer)


def shows_whole(title: str, text: str) -> bool:
    return title == one_line(text).translate(_HARMLESS)


def _dumps(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _cut(text: str, limit: int) -> str:
    encoded = text.encode()
    return text if len(encoded) <= limit else encoded[: limit - 3].decode(errors="ignore") + "…"
