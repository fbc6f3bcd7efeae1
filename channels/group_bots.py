"""The apps whose group bots get mistaken for webhooks. They refuse its JSON inside HTTP 200."""

import json
from collections.abc import Container
from contextlib import suppress
from typing import NamedTuple

from channels.channel import Unusable


class _Bot(NamedTuple):
    app: str
    in_url: str
    field: str
    codes: Container[int]
    """The refusals that give it away behind a relay, whose address says nothing."""
    settings: str
    """Those that reach it."""


_APPRISE = 'kind = "apprise", url = "{}"'.format
_BOTS = (
    _Bot("Lark", "larksuite.com/open-apis/bot/", "code", (), _APPRISE("lark://TOKEN")),
    _Bot("Feishu", "/open-apis/bot/", "code", (19001, 19002, 19021), _APPRISE("feishu://TOKEN")),
    _Bot("WeCom", "/cgi-bin/webhook/send", "errcode", (40008, 93000), _APPRISE("wecombot://KEY")),
    _Bot(
        "DingTalk",
        "/robot/send",
        "errcode",
        (40035, 300001, 300005, 310000, 400101, 400105),
        _APPRISE("dingtalk://SECRET@TOKEN"),
    ),
)


def mistaken_url(url: str) -> Unusable | None:
    return next((_mistaken(bot) for bot in _BOTS if bot.in_url in url), None)


def bot_refusal(url: str, body: bytes) -> Unusable | None:
    """Other receivers have codes too, and many a one means success by 1 or 200."""
    for bot in [bot for bot in _BOTS if bot.in_url in url] or _BOTS:
        with suppress(ValueError, TypeError, KeyError, OverflowError, RecursionError):
            code = int(json.loads(body)[bot.field])
            if code in bot.codes or (code and bot.in_url in url):
                return _mistaken(bot)
    return None


def _mistaken(bot: _Bot) -> Unusable:
    template = "`url` leads to a {app} bot, which refuses a webhook's JSON"
    return Unusable(template, fix="set {settings}", app=bot.app, settings=bot.settings)
