"""A custom bot in a Feishu or Lark group. Each message is a card."""

import hmac
from base64 import b64encode

from channels.bot_markdown import Dialect, entity
from channels.group_bot import Body, GroupBot, shows_whole
from channels.outline import Span


class Feishu(GroupBot):
    whom = "Feishu"
    path = "/open-apis/bot/"
    dialect = Dialect(entity, line_break="  \n")
    usual_pace_seconds = 1  # it takes 100 a minute

    def _rich(self, title: str, markdown: str) -> Body:
        card = {
            "schema": "2.0",
            "header": {"title": {"tag": "plain_text", "content": title}, "template": "blue"},
            "body": {"elements": [{"tag": "markdown", "content": markdown}]},
        }
        return {"msg_type": "interactive", "card": card}

    def _plain(self, text: str) -> Body:
        return {"msg_type": "text", "content": {"text": text}}

    def _below(self, title: str, spans: list[Span]) -> list[Span]:
        headline, *rest = spans
        has_more = any(span.text.strip() for span in rest)
        return rest if has_more and shows_whole(title, headline.text) else spans

    def _signed(self, url: str, body: Body) -> tuple[str, Body]:
        now = str(int(self.clock()))
        mac = hmac.digest(f"{now}\n{self.secret}".encode(), b"", "sha256")
        return url, body | {"timestamp": now, "sign": b64encode(mac).decode()}
