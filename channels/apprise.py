"""Any service that Apprise knows, from one URL. Importing this needs the `apprise` extra."""

import json
import logging
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import apprise

from channels.attempt import Attempt
from channels.channel import OutcomeUnknown, Permit, Receipt, always, unreachable
from channels.keys import key_of
from channels.layout import lay_out
from channels.message import Message
from channels.one_way import OneWay
from channels.request_observer import RequestObserver
from channels.text_parts import to_parts

# Its warnings can repeat an address with its token, and `RequestObserver` sees more than they say.
logging.getLogger("apprise").disabled = True


def _bytes(text: str) -> int:
    return len(text.encode())


def _json_bytes(text: str) -> int:
    return len(json.dumps(text))


# Apprise counts characters where these count bytes. Each leaves room for what Apprise adds.
_LIMITS: dict[str, tuple[int, Callable[[str], int]]] = {
    "NotifyWeComBot": (2040, _bytes),  # 2,048 of text
    "NotifyDingTalk": (19_000, _json_bytes),  # 20,000 in the whole request
    "NotifyFeishu": (19_000, _json_bytes),
    "NotifyLark": (19_000, _json_bytes),
    "NotifyNtfy": (3500, _bytes),  # both 4 KB in the whole push
    "NotifyBark": (3000, _bytes),
}
# Of another service's limit; the rest is for the escapes that Apprise may add.
_SHARE = 0.9
_FIX = "check `url` and `proxy`"


def service_at(url: str) -> apprise.NotifyBase:
    """Raises `ValueError`, which does not repeat the URL."""
    if re.search(r"[\s,]\w+://", url):
        raise ValueError("write one URL; give each service a channel of its own")
    service = apprise.Apprise.instantiate(url)
    if service is None:
        raise ValueError('Apprise does not accept it; write one such as "feishu://TOKEN"')
    return service


@dataclass(frozen=True, kw_only=True)
class Apprise(OneWay):
    url: str = field(repr=False)
    proxy: str | None = field(default=None, repr=False)
    timeout_seconds: float
    seconds_between_posts: float = 0
    clock: Callable[[], float]
    patience_seconds = 3 * 3600

    @property
    def address(self) -> str:
        return f"apprise:{key_of(self.url)}"

    def render(self, message: Message) -> list[str]:
        service = service_at(self.url)
        limit, size = _LIMITS.get(type(service).__name__, (int(service.body_maxlen * _SHARE), len))
        return to_parts(lay_out(message, can_reply=False), limit, size)

    def send(self, part: str, reply_to: str = "", permit: Permit = always) -> Receipt:
        service = service_at(self.url)
        title, _, body = part.partition("\n")
        if not body.strip() or len(title) > service.title_maxlen:
            title, body = "", part
        observer = self._observer(service, permit)
        notify = partial(_notify, service, title, body)
        try:
            observer.attempt.run(partial(observer.over, notify), self.timeout_seconds)
        except OutcomeUnknown:
            if observer.has_not_connected:
                raise unreachable(observer.whom, "timed out", _FIX) from None
            raise
        return Receipt("")

    def ping(self, is_thorough: bool, permit: Permit = always) -> None:
        service = service_at(self.url)
        # A service that does not use `requests` could not be kept from sending.
        if "requests" in type(service).send.__globals__:
            observer = self._observer(service, permit)
            notify = partial(_notify, service, "", "hotbrief")
            observer.attempt.run(partial(observer.ping, notify), self.timeout_seconds)

    def _observer(self, service: apprise.NotifyBase, permit: Permit) -> RequestObserver:
        whom = str(service.service_name)
        return RequestObserver(whom, self.url, self.proxy, Attempt(whom, _FIX, permit), self.clock)


def _notify(service: apprise.NotifyBase, title: str, body: str) -> bool:
    text, whole = apprise.NotifyFormat.TEXT, apprise.OverflowMode.UPSTREAM
    return service.notify(body=body, title=title, body_format=text, overflow=whole)
