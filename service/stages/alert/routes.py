"""The ways to reach the operator, and the heartbeat."""

import re
from dataclasses import replace
from functools import partial
from typing import Any, Protocol

import httpx

from channels.attempt import Attempt
from channels.channel import Moved, always
from channels.http import refusal
from channels.message import Button, Message
from service.common.calls import client_options
from service.config.alerts import AlertSettings
from service.context.wiring import Services, alert_bot
from service.stages.alert.bot_route import PacedRoute, send_to

_TIMEOUT_SECONDS = 6
_ORDER = re.compile(r"(?<![A-Za-z0-9_/])/(?=pause|resume)", re.IGNORECASE)


class Route(Protocol):
    def __call__(self, headline: str, detail: str, /, *buttons: Button) -> None:
        """Only the chat shows buttons. Raises `SendError`."""


def routes_of(services: Services, *, is_paced: bool = True) -> dict[str, Route]:
    """Pacing writes to the store."""
    alerts = services.settings.alerts
    routes: dict[str, Route] = {}
    if services.alert_channel:
        routes["chat"] = partial(_alert_in_chat, services)
    if alerts.url and alerts.bot_kind:
        bot = alert_bot(alerts, services.clock, _TIMEOUT_SECONDS)
        routes["url"] = PacedRoute(services, bot) if is_paced else partial(send_to, bot)
    elif alerts.url:
        routes["url"] = partial(_to_url, alerts)
    return routes


def beat(alerts: AlertSettings, is_well: bool) -> None:
    """Raises `SendError`."""
    url = httpx.URL(alerts.heartbeat_url.get_secret_value())
    if "/api/push/" in url.path:  # Uptime Kuma
        url = url.copy_merge_params(
            {"status": "up", "msg": "OK"} if is_well else {"status": "down", "msg": "failed"}
        )
    elif not is_well:
        url = url.copy_with(path=url.path.rstrip("/") + "/fail")
    _request(alerts, "GET", str(url))


def to_chat(
    services: Services, message: Message, buttons: tuple[Button, ...] = (), reply_to: str = ""
) -> None:
    """Raises `SendError`."""
    assert services.alert_channel
    parts = services.alert_channel.render(message)
    for number, part in enumerate(parts, 1):
        chat = replace(services.alert_channel, buttons=buttons * (number == len(parts)))
        try:
            chat.send(part, reply_to)
        except Moved as move:
            chat.at(move.place).send(part)


def without_commands(text: str) -> str:
    """Telegram makes a command of any "/pause" at one tap, unless a word joiner is in the way."""
    return _ORDER.sub("/\u2060", text)


def _alert_in_chat(services: Services, headline: str, detail: str, *buttons: Button) -> None:
    to_chat(services, Message(headline=headline, summary=without_commands(detail)), buttons)


def _to_url(alerts: AlertSettings, headline: str, detail: str, *buttons: Button) -> None:
    # A scraped title must not mention anyone, as <at …>, <!channel> or @everyone would.
    detail = detail.translate(str.maketrans("<@", "＜＠"))
    text = f"{headline}\n{detail}"
    bodies: dict[str, dict[str, Any]] = {
        "json": {"json": {"title": headline, "body": detail, "text": text}},
        "text": {"content": text.encode()},
    }
    _request(alerts, "POST", alerts.url.get_secret_value(), **bodies[alerts.format])


def _request(alerts: AlertSettings, method: str, url: str, **body: Any) -> None:
    """Raises `SendError`, which never repeats the address."""
    attempt = Attempt("it", fix="check the address and `alerts.proxy`", permit=always)

    def on_step(step: str, details: dict[str, Any]) -> None:
        if step.endswith("request_headers.started") and details["request"].method != b"CONNECT":
            attempt.leave()

    def send() -> None:
        options: dict[str, Any] = {**client_options(alerts.proxy, ""), "timeout": _TIMEOUT_SECONDS}
        with (
            httpx.Client(**options) as client,
            client.stream(method, url, extensions={"trace": on_step}, **body) as answer,
        ):
            error = refusal("it", answer.status_code, "", 0)
        if error:
            raise error

    attempt.run(send, _TIMEOUT_SECONDS)
