"""A POST of JSON for each message, signed as Standard Webhooks describes."""

import hmac
import json
from base64 import b64decode, b64encode
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import httpx

from channels.attempt import Attempt
from channels.channel import Permit, Receipt, Trail, always
from channels.http import refusal
from channels.keys import key_of, message_key
from channels.message import Message
from channels.one_way import OneWay
from channels.webhook_json import to_data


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

    @property
    def address(self) -> str:
        return f"webhook:{key_of(self.url)}"

    def render(self, message: Message) -> list[str]:
        key = f"msg_{message_key(message, self.address)}"
        return [json.dumps({"type": message.kind, "id": key, "data": to_data(message)})]

    def send(self, part: str, reply_to: str = "", permit: Permit = always) -> Receipt:
        payload = json.loads(part) | {"reply_to": reply_to or None}
        body = json.dumps(payload, ensure_ascii=False, separators=(",", ":")).encode()
        attempt = Attempt("the webhook", "check `url` and `proxy`", permit)
        attempt.run(lambda: self._post(payload["id"], body, attempt), self.timeout_seconds)
        return Receipt(payload["id"])

    def find(self, part: str, trail: Trail, permit: Permit = always) -> Receipt | None:
        """Always absent: the receiver knows a second copy by its id."""
        return None

    def _post(self, key: str, body: bytes, attempt: Attempt) -> None:
        def on_step(step: str, details: dict[str, Any]) -> None:
            # CONNECT only asks a proxy.
            if step.endswith("request_headers.started") and details["request"].method == b"POST":
                attempt.leave()

        client = httpx.Client(
            proxy=self.proxy,
            trust_env=False,
            verify=httpx.create_ssl_context(),
            timeout=self.timeout_seconds,
            headers=self._headers(key, body),
        )
        posting = client.stream("POST", self.url, content=body, extensions={"trace": on_step})
        with client, posting as answer:  # the status says it all, so the body stays unread
            wait = answer.headers.get("Retry-After", "")
        if error := refusal("the webhook", answer.status_code, wait, self.clock()):
            raise error

    def _headers(self, key: str, body: bytes) -> dict[str, str]:
        now = str(int(self.clock()))
        headers = {
            "Content-Type": "application/json",
            "User-Agent": "hotbrief",
            "Idempotency-Key": key,
            "webhook-id": key,
            "webhook-timestamp": now,
        }
        if self.secret:
            mac = hmac.digest(signing_key(self.secret), f"{key}.{now}.".encode() + body, "sha256")
            headers["webhook-signature"] = f"v1,{b64encode(mac).decode()}"
        return headers
