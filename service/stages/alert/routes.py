"""The ways to reach the operator, and the heartbeat."""

from collections.abc import Callable
from functools import partial
from typing import Any

import httpx

from channels.attempt import Attempt
from channels.channel import Channel, Moved, always
from channels.http import refusal
from channels.message import Message
from service.common.calls import client_options
from service.config.alerts import AlertSettings
from service.context.wiring import Services, alert_bot
from service.stages.alert.bot_route import PacedRoute, send_to

Route = Callable[[str, str], None]
"""Takes a headline and its detail. Raises `SendError`."""

_TIMEOUT_SECONDS = 6


def routes_of(services: Services, *, is_paced: bool = True) -> dict[str, Route]:
    """Pacing writes to the store."""
    alerts = services.settings.alerts
    routes: dict[str, Route] = {}
    if services.alert_channel:
        routes["chat"] = partial(_to_chat, services.alert_channel)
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


def _to_chat(channel: Channel, headline: str, detail: str) -> None:
    for part in channel.render(Message(headline=headline, summary=detail)):
        try:
            channel.send(part)
        except Moved as move:
            channel.at(move.place).send(part)


def _to_url(alerts: AlertSettings, headline: str, detail: str) -> None:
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
    attempt = Attempt("it", "check the address and `alerts.proxy`", always)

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
