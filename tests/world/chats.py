"""The chat services that Apprise posts to, with the limits that their guides state."""

from urllib.parse import urlsplit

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
