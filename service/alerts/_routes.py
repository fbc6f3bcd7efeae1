"""The ways to reach the operator, and the heartbeat."""

import re
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import httpx

from channels._channel import Channel, Moved, NotSent, OutcomeUnknown
from channels._message import Message
from service._calls import CallError, TimedOut, call, client_options, request
from service._time import Deadline
from service._wiring import Services
from service.config._alerts import AlertSettings

Route = Callable[[str, str], None]
"""Takes a headline and its detail. Raises `SendError`."""

_TIMEOUT_SECONDS = 6
_BOT_SUCCESS = re.compile(rb'"(err)?code"\s*:\s*0\b')


def routes_of(services: Services) -> dict[str, Route]:
    alerts = services.settings.alerts
    routes: dict[str, Route] = {}
    if services.alert_channel:
        routes["chat"] = partial(_to_chat, services.alert_channel)
    if alerts.url:
        routes["url"] = partial(_to_url, alerts)
    return routes


def beat(alerts: AlertSettings, is_well: bool) -> None:
    """Raises `CallError`."""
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
        "feishu": {"json": {"msg_type": "text", "content": {"text": text}}},
    }
    body = bodies.get(alerts.format, {"json": {"msgtype": "text", "text": {"content": text}}})
    try:
        answer = _request(alerts, "POST", alerts.url.get_secret_value(), **body)
    except CallError as error:
        raise (OutcomeUnknown if isinstance(error, TimedOut) else NotSent)(str(error)) from error
    # The three bots refuse inside HTTP 200.
    if alerts.format not in ("json", "text") and not _BOT_SUCCESS.search(answer):
        raise NotSent(answer[:200].decode(errors="replace"))


def _request(alerts: AlertSettings, method: str, url: str, **body: Any) -> bytes:
    # Its own deadline: an alert is due however late the pass is, and even if it is stopping.
    deadline = Deadline(time.monotonic() + 2 * _TIMEOUT_SECONDS, threading.Event())
    attempt = partial(request, client_options(alerts.proxy, ""), method, url, **body)
    return call(attempt, _TIMEOUT_SECONDS, deadline)
