"""A POST of JSON for each message, signed as Standard Webhooks describes."""

import hmac
import json
from base64 import b64decode, b64encode
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import httpx

from channels.attempt import Attempt
from channels.channel import OutcomeUnknown, Permit, Receipt, Trail, always
from channels.group_bots import bot_refusal, mistaken_url
from channels.http import ping_request, refusal, require_alive
from channels.keys import key_of, message_key
from channels.message import Message
from channels.one_way import OneWay
from channels.webhook_json import to_data

_WHOM = "the webhook"
_LONGEST_REFUSAL_BYTES = 4096


def signing_key(secret: str) -> bytes:
    """Raises `ValueError` if what follows `whsec_` is not base64."""
    if not secret.startswith("whsec_"):
        return secret.encode()
    encoded = secret.removeprefix("whsec_").rstrip("=")
    return b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)


@dataclass(frozen=True, kw_only=True)
class Webhook(OneWay):
    url: str = field(repr=False)
    secret: str = field(default="", repr=False)
    proxy: str | None = field(default=None, repr=False)
    timeout_seconds: float
    seconds_between_posts: float = 0
    clock: Callable[[], float]
    patience_seconds = 15 * 60  # short, as a send in vain loses nothing

    @property
    def address(self) -> str:
        return f"webhook:{key_of(self.url)}"

    def render(self, message: Message) -> list[str]:
        key = f"msg_{message_key(message, self.address)}"
        return [json.dumps({"type": message.kind, "id": key, "data": to_data(message)})]

    def send(self, part: str, reply_to: str = "", permit: Permit = always) -> Receipt:
        payload = json.loads(part) | {"reply_to": reply_to or None}
        body = json.dumps(payload, ensure_ascii=False, separators=(",", ":")).encode()
        attempt, statuses = _attempt(permit), list[int]()
        try:
            post = partial(self._post, payload["id"], body, attempt, statuses.append)
            attempt.run(post, self.timeout_seconds)
        except OutcomeUnknown:
            # Only a bot's body can undo a 2xx, so another's may break off.
            if mistaken_url(self.url) or not any(map(httpx.codes.is_success, statuses)):
                raise
        return Receipt(payload["id"])

    def ping(self, is_thorough: bool, permit: Permit = always) -> None:
        def ask() -> None:
            with self._client() as client, client.stream(*ping_request(self.url)) as answer:
                require_alive(_WHOM, answer.status_code)

        _attempt(permit).run(ask, self.timeout_seconds)

    def require_findable(self, trail: Trail) -> None:
        """A part is always taken for absent: the receiver knows a second copy by its id."""

    def _post(
        self, key: str, body: bytes, attempt: Attempt, on_status: Callable[[int], None]
    ) -> None:
        def on_step(step: str, details: dict[str, Any]) -> None:
            # CONNECT only asks a proxy.
            if step.endswith("request_headers.started") and details["request"].method == b"POST":
                attempt.leave()

        client, headers, trace = self._client(), self._headers(key, body), {"trace": on_step}
        posting = client.stream("POST", self.url, content=body, headers=headers, extensions=trace)
        with client, posting as answer:
            on_status(status := answer.status_code)
            wait = answer.headers.get("Retry-After", "")
            said = _short_object(answer) if answer.is_success or mistaken_url(self.url) else b""
        if error := bot_refusal(self.url, said) or refusal(_WHOM, status, wait, self.clock()):
            raise error

    def _client(self) -> httpx.Client:
        return httpx.Client(
            proxy=self.proxy,
            trust_env=False,
            verify=httpx.create_ssl_context(),
            timeout=self.timeout_seconds,
            headers={"User-Agent": "hotbrief", "Accept-Encoding": "identity"},
        )

    def _headers(self, key: str, body: bytes) -> dict[str, str]:
        now = str(int(self.clock()))
        headers = {
            "Content-Type": "application/json",
            "Idempotency-Key": key,
            "webhook-id": key,
            "webhook-timestamp": now,
        }
        if self.secret:
            mac = hmac.digest(signing_key(self.secret), f"{key}.{now}.".encode() + body, "sha256")
            headers["webhook-signature"] = f"v1,{b64encode(mac).decode()}"
        return headers


def _attempt(permit: Permit) -> Attempt:
    return Attempt(_WHOM, "check `url` and `proxy`", permit)


def _short_object(answer: httpx.Response) -> bytes:
    """No more is read than could be a bot's refusal."""
    body = b""
    for chunk in answer.iter_bytes():
        body += chunk
        if len(body) > _LONGEST_REFUSAL_BYTES or not body.lstrip().startswith(b"{"):
            return b""
    return body
