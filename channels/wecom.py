"""A bot in a WeCom group."""

from channels.bot_markdown import Dialect, full_width
from channels.group_bot import Body, GroupBot

_MARKDOWN_BYTES = 4096


class WeCom(GroupBot):
    whom = "WeCom"
    path = "/cgi-bin/webhook/send/?$"
    dialect = Dialect(full_width, line_break="\n")
    can_sign = False
    text_bytes = 2048

    def _rich(self, title: str, markdown: str) -> Body:
        # Not markdown_v2, whose marks older phones show as they are.
        return {"msgtype": "markdown", "markdown": {"content": markdown}}

    def _room(self, title: str) -> int:
        return _MARKDOWN_BYTES

    def _size(self, markdown: str) -> int:
        return len(markdown.encode())
