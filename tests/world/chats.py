"""Chat services, with the limits that their guides state: through Apprise, and as group bots."""

import hmac
import json
import re
import time
from base64 import b64encode
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlsplit

from markdown_it import MarkdownIt
from requests import Session
from requests.adapters import HTTPAdapter

from tests.world.server import Answer, Server

TOKEN = "standintoken0123456789"
URLS = {
    "feishu": f"feishu://{TOKEN}",
    "dingtalk": f"dingtalk://{TOKEN}",
    "wecom": f"wecombot://{TOKEN}",
    "slack": f"slack://T0000/B0000/{TOKEN}",
    "discord": f"discord://1234567890/{TOKEN}",
}


class Chats(Server):
    """Takes every request that `requests` makes, so that none leaves the machine.

    `texts` is what readers were shown. `fault`, if set, answers every call.
    """

    def __init__(self, monkeypatch):
        super().__init__()
        self.texts, self.fault = [], None
        monkeypatch.setattr(Session, "get_adapter", lambda session, url: _Loopback(self))

    def answer(self, call):
        if self.fault:
            return self.fault(call) if callable(self.fault) else self.fault
        if call.method != "POST":
            return Answer(status=405)
        body, done = call.json, {"errcode": 0, "errmsg": "ok"}
        match call.path.split("/")[1]:
            case "open.feishu.cn":
                text, done = body["content"]["text"], {"code": 0, "msg": "success"}
                refusal = len(call.body) > 20_000 and {"code": 9499, "msg": "Bad Request"}
            case "oapi.dingtalk.com":
                text = body["text"]["content"]
                refusal = len(call.body) > 20_000 and {"errcode": 460101, "errmsg": "too long"}
            case "qyapi.weixin.qq.com":
                text = body["text"]["content"]
                refusal = len(text.encode()) > 2048 and {"errcode": 40058, "errmsg": "too long"}
            case "hooks.slack.com":
                [card] = body["attachments"]
                text, done, refusal = f"{card['title']}\n{card['text']}", "ok", None
            case "discord.com":
                text, done = body["content"], {}
                refusal = len(text) > 2000 and Answer({"code": 50035}, 400)
        if not refusal:
            self.texts.append(text.replace("\r\n", "\n"))
        return refusal or done


class _Loopback(HTTPAdapter):
    def __init__(self, server):
        super().__init__()
        self._server = server

    def send(self, request, **options):
        request.url = f"{self._server.url}/{urlsplit(request.url).hostname}{request.path_url}"
        return super().send(request, **options)


BOT_PATHS = {
    "feishu": f"/open-apis/bot/v2/hook/{TOKEN}",
    "wecom": f"/cgi-bin/webhook/send?key={TOKEN}",
    "dingtalk": f"/robot/send?access_token={TOKEN}",
}
_REFUSALS = {
    "feishu": {
        "token": (19001, "param invalid: incoming webhook access token invalid"),
        "signature": (19021, "sign match fail or timestamp is not within one hour"),
        "keyword": (19024, "Key Words Not Found"),
        "rate": (11232, "frequency limited"),
        "size": (9499, "Bad Request"),
        "shape": (19002, "params error, msg_type need"),
        "href": (9499, "Bad Request"),
    },
    "wecom": {
        "token": (93000, "invalid webhook url, hint: [17], from ip: 203.0.113.9"),
        "rate": (45009, "api freq out of limit"),
        "size": (40058, "content exceed max length"),
        "shape": (40008, "invalid message type"),
    },
    "dingtalk": {
        "token": (300005, "token is not exist"),
        "signature": (310000, "sign not match"),
        "keyword": (310000, "keywords not in content"),
        "rate": (410100, "send too fast"),
        "size": (460101, "message too long"),
        "shape": (40035, "缺少参数 json"),
    },
}
_COMMONMARK = MarkdownIt("commonmark").enable(["table", "strikethrough"])
_HREF = re.compile(r"https?://[a-zA-Z\d_.-]+(:\d+)?([/?#][!-~]*)?")
_PLAIN_TOKENS = re.compile(r"(paragraph|strong|link)_(open|close)|inline|text|(soft|hard)break")


class _Refused(Exception):
    pass


@dataclass
class Shown:
    """A message as its readers get it."""

    title: str = ""
    text: str = ""
    bold: list = field(default_factory=list)
    links: list = field(default_factory=list)
    """Labels and addresses."""
    mentions: list = field(default_factory=list)
    other_markup: list = field(default_factory=list)
    """Whatever is not text, bold or a link: images, tags, lists, emoji, bare addresses."""


def read_markdown(kind, source):
    shown, start, href = Shown(), {}, ""
    blocks = _COMMONMARK.parse(source)
    for token in (token for block in blocks for token in (block, *(block.children or ()))):
        name, _, edge = token.type.partition("_")
        if not _PLAIN_TOKENS.fullmatch(token.type):
            shown.other_markup.append(token.type)
        elif name == "text":
            shown.text += token.content
            shown.other_markup += re.findall(r"\w://|www\.", "" if href else token.content)
        elif name == "softbreak":  # only WeCom is known to break there
            shown.text += "\n" if kind == "wecom" else " "
        elif token.type in ("hardbreak", "paragraph_close"):
            shown.text += "\n"
        elif edge == "open":
            start[name], href = len(shown.text), token.attrs.get("href", href)
        elif name == "strong":
            shown.bold.append(shown.text[start[name] :])
        elif name == "link":
            shown.links.append((shown.text[start[name] :], href))
            href = ""
    emoji = r":[A-Za-z]\w*:" if kind == "feishu" else r"\[\w+\](?!\()"
    shown.other_markup += re.findall(emoji, re.sub(r"\]\([^)]*\)", "](", source))
    shown.text = shown.text.strip()
    return shown


class GroupBot(Server):
    """One app's bot, at `address`. It refuses inside HTTP 200, and lists why in `refused`."""

    def __init__(self, kind, secret="", clock=time.time):
        super().__init__()
        self.kind, self.secret, self.clock, self.keyword = kind, secret, clock, ""
        self.address = self.url + BOT_PATHS[kind]
        self.shown, self.refused, self.fault = [], [], None
        self._times, self._blocked_until = [], 0

    def answer(self, call):
        if call.method != "POST":
            return Answer(status=404)
        if self.fault:
            return self.fault
        code, words = 0, "ok"
        try:
            self._admit(call)
            self.shown.append(self.read(call.body))
        except _Refused as why:
            self.refused.append(str(why))
            code, words = _REFUSALS[self.kind][str(why)]
        names = ("code", "msg") if self.kind == "feishu" else ("errcode", "errmsg")
        return dict(zip(names, (code, words), strict=True))

    def read(self, body):
        try:
            title, source, is_markdown = self._content(json.loads(body))
        except (ValueError, KeyError, TypeError):
            raise _Refused("shape") from None
        _require(source.strip(), "shape")
        if self.kind == "wecom":
            _require(len(source.encode()) <= (4096 if is_markdown else 2048), "size")
        else:
            _require(len(body) <= 20_000, "size")
        _require(self.keyword in title + source, "keyword")
        shown = read_markdown(self.kind, source) if is_markdown else Shown(text=source)
        if self.kind == "feishu":
            _require(all(_HREF.fullmatch(href) for _, href in shown.links), "href")
        shown.title = title
        shown.mentions = re.findall(r"(?i)<at\b|<person\b|@", f"{title} {source}")
        return shown

    def _content(self, body):
        match self.kind, body["msg_type" if self.kind == "feishu" else "msgtype"]:
            case "feishu", "text":
                return "", body["content"]["text"], False
            case "feishu", "interactive":
                card = body["card"]
                title, [element] = card["header"]["title"], card["body"]["elements"]
                tags = (card["schema"], title["tag"], element["tag"])
                _require(tags == ("2.0", "plain_text", "markdown"), "shape")
                return title["content"], element["content"], True
            case _, "text":
                return "", body["text"]["content"], False
            case "wecom", "markdown":
                return "", body["markdown"]["content"], True
            case "dingtalk", "markdown" if body["markdown"]["title"].strip():
                return body["markdown"]["title"], body["markdown"]["text"], True
        raise _Refused("shape")

    def _admit(self, call):
        own, now = urlsplit(self.address), self.clock()
        query = dict(reversed(parse_qsl(urlsplit(call.target).query)))  # the first of two counts
        _require(call.path == own.path and query.items() >= set(parse_qsl(own.query)), "token")
        _require(call.headers.get("Content-Type", "").startswith("application/json"), "shape")
        if self.secret:
            _require(self._is_signed(call.json if self.kind == "feishu" else query), "signature")
        _require(now >= self._blocked_until, "rate")
        self._times.append(now)
        for seconds, most in ((1, 5), (60, 100)) if self.kind == "feishu" else ((60, 20),):
            if sum(now - at <= seconds for at in self._times) > most:
                self._blocked_until = now + 600 * (self.kind == "dingtalk")
                raise _Refused("rate")

    def _is_signed(self, fields):
        stamp = fields.get("timestamp", "0")
        text, is_feishu = f"{stamp}\n{self.secret}".encode(), self.kind == "feishu"
        key, message = (text, b"") if is_feishu else (self.secret.encode(), text)
        is_fresh = abs(int(stamp) / (1 if is_feishu else 1000) - self.clock()) <= 3600
        expected = b64encode(hmac.digest(key, message, "sha256")).decode()
        return isinstance(stamp, str) and is_fresh and fields.get("sign") == expected


def _require(condition, why):
    if not condition:
        raise _Refused(why)
