"""Where and when TrendRadar pushes, as channels and quiet hours."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any
from urllib.parse import quote

from scrapers.text import one_line
from service.common.reasons import Reason, Text, phrase

Options = Mapping[str, str]
"""By the name of TrendRadar's environment variable."""
Entry = dict[str, Any]

_BOTS = {"feishu": "FEISHU", "dingtalk": "DINGTALK", "wecom": "WEWORK"}
# Any other domain's server is smtp.DOMAIN.
_MAIL_HOSTS = dict.fromkeys(("outlook.com", "hotmail.com", "live.com"), "smtp-mail.outlook.com") | {
    "icloud.com": "smtp.mail.me.com",
    "foxmail.com": "smtp.qq.com",
}
_TLS_DOMAINS = "qq.com foxmail.com 163.com 126.com sina.com sohu.com 189.cn aliyun.com".split()
_FLOW = phrase(
    "it is a flow's address, which takes no cards;"
    " add a custom bot to the group, and pass its address as --group-url"
)
_OTHER_JSON = phrase(
    'hotbrief\'s JSON is not TrendRadar\'s; add a channel with kind = "webhook" or "apprise"'
)


@dataclass(frozen=True)
class Destination:
    name: str
    entry: Entry | Reason
    """Its keys in `[[channels]]`, or why it has none."""
    bot_token: str = ""
    doubt: Text = ""


def destinations(options: Options) -> Iterator[Destination]:
    for read in (_telegram, _bots, _mail, _others):
        yield from read(options)


def quiet_hours(options: Options) -> str:
    """The rest of the day, outside the push window."""
    if not is_on(options.get("PUSH_WINDOW_ENABLED", "")):
        return ""
    start, end = options.get("PUSH_WINDOW_START", "08:00"), options.get("PUSH_WINDOW_END", "22:00")
    return f"{_time(end)}-{_time(start)}"


def is_on(value: str) -> bool:
    return value.lower() in ("true", "1")


def _time(text: str) -> str:
    """Without quotes, YAML reads 20:00 as 1200."""
    return "{:02}:{:02}".format(*divmod(int(text), 60)) if re.fullmatch(r"\d{2,4}", text) else text


def _accounts(options: Options, *keys: str) -> Iterator[tuple[str, ...]]:
    """Semicolons part them. A value that is written once serves all."""
    columns = [[part.strip() for part in re.split("[;；]", options.get(key, ""))] for key in keys]
    for row in zip_longest(*columns, fillvalue=""):
        if row[0]:
            yield tuple(c[0] if len(c) == 1 else v for c, v in zip(columns, row, strict=True))


def _telegram(options: Options) -> Iterator[Destination]:
    for chat, token in _accounts(options, "TELEGRAM_CHAT_ID", "TELEGRAM_BOT_TOKEN"):
        yield Destination("telegram", {"kind": "telegram", "chat": chat}, token)


def _bots(options: Options) -> Iterator[Destination]:
    doubts = {
        "dingtalk": phrase(
            "a bot that requires a keyword such as 热点 will refuse hotbrief's messages;"
            " turn on signing instead, and set `secret`"
        )
    }
    if options.get("WEWORK_MSG_TYPE", "").lower() == "text":
        doubts["wecom"] = phrase(
            "hotbrief sends Markdown, which personal WeChat does not show;"
            ' for plain text, set kind = "apprise" and url = "wecombot://KEY"'
        )
    for kind, prefix in _BOTS.items():
        for (url,) in _accounts(options, f"{prefix}_WEBHOOK_URL"):
            if "/trigger-webhook/" in url:
                yield Destination(kind, _FLOW)
            else:
                yield Destination(kind, {"kind": kind, "url": url}, doubt=doubts.get(kind, ""))


def _mail(options: Options) -> Iterator[Destination]:
    sender, password, to = (options.get(f"EMAIL_{key}", "") for key in ("FROM", "PASSWORD", "TO"))
    if not (sender and password and to):
        if sender or password or to:
            yield Destination("email", phrase("it lacks its sender, password or recipients"))
        return
    domain = sender.rpartition("@")[2].lower()
    port = options.get("EMAIL_SMTP_PORT", "465" if domain in _TLS_DOMAINS else "587")
    entry = {
        "kind": "email",
        "host": options.get("EMAIL_SMTP_SERVER") or _MAIL_HOSTS.get(domain, f"smtp.{domain}"),
        "port": int(port) if re.fullmatch(r"\d{1,5}", port) else port,
        "username": sender,
        "password": password,
        "to": re.findall(r"[^\s,;，；]+", one_line(to)),
    }
    yield Destination("email", entry)


def _others(options: Options) -> Iterator[Destination]:
    server = options.get("NTFY_SERVER_URL", "https://ntfy.sh").rstrip("/")
    for topic, token in _accounts(options, "NTFY_TOPIC", "NTFY_TOKEN"):
        url = _under("ntfy", f"{server}/{quote(topic)}?mode=private")
        login = f"&auth=token&token={quote(token)}" if token else ""
        yield Destination("ntfy", {"kind": "apprise", "url": url + login})
    for (url,) in _accounts(options, "BARK_URL"):
        yield Destination("bark", {"kind": "apprise", "url": _under("bark", url)})
    for (url,) in _accounts(options, "SLACK_WEBHOOK_URL"):
        yield Destination("slack", {"kind": "apprise", "url": url})
    for _ in _accounts(options, "GENERIC_WEBHOOK_URL"):
        yield Destination("webhook", _OTHER_JSON)


def _under(scheme: str, url: str) -> str:
    """As Apprise writes it: https://host becomes barks://host."""
    return scheme + (url if "://" in url else f"https://{url}").removeprefix("http")
