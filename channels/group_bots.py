"""The group bots by kind, and how to know one that is taken for something else."""

import re

from channels.bot_answers import read_answer
from channels.channel import Unusable
from channels.dingtalk import DingTalk
from channels.feishu import Feishu
from channels.group_bot import GroupBot
from channels.wecom import WeCom

BOTS: dict[str, type[GroupBot]] = {"feishu": Feishu, "wecom": WeCom, "dingtalk": DingTalk}
# The refusals that give one away behind a relay, whose address says nothing.
_TELLING = {
    "feishu": (b'"code"', (19001, 19002, 19021)),
    "wecom": (b'"errcode"', (40008, 93000)),
    "dingtalk": (b'"errcode"', (40035, 300001, 300005, 310000, 400101, 400105)),
}


def kind_at(url: str) -> str:
    """Of the bot that has this address; "" if the address does not say."""
    start = re.split("[?#]", url.replace(" ", ""))[0]
    return next((kind for kind, bot in BOTS.items() if re.search(bot.path, start)), "")


def relayed_refusal(body: bytes) -> Unusable | None:
    """Of a webhook's JSON. Other receivers have codes too, and may mean success by 1 or 200."""
    code, _ = read_answer(body)
    for kind, (field, codes) in _TELLING.items():
        if code in codes and field in body:
            template = "`url` leads to a {app} bot, which refuses a webhook's JSON"
            settings = f'kind = "{kind}"'
            return Unusable(template, fix="set {settings}", app=BOTS[kind].whom, settings=settings)
    return None
