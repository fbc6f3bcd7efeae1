"""A custom robot in a DingTalk group."""

import hmac
from base64 import b64encode
from urllib.parse import urlencode

from channels.bot_markdown import Dialect, full_width
from channels.group_bot import Body, GroupBot


class DingTalk(GroupBot):
    whom = "DingTalk"
    path = "/robot/send/?$"
    dialect = Dialect(full_width, line_break="\n\n")

    def _rich(self, title: str, markdown: str) -> Body:
        # The title shows only in the list of chats.
        return {"msgtype": "markdown", "markdown": {"title": title, "text": markdown}}

    def _signed(self, url: str, body: Body) -> tuple[str, Body]:
        now = int(self.clock() * 1000)
        mac = hmac.digest(self.secret.encode(), f"{now}\n{self.secret}".encode(), "sha256")
        signature = urlencode({"timestamp": now, "sign": b64encode(mac)})
        return f"{url}{'&' if '?' in url else '?'}{signature}", body
