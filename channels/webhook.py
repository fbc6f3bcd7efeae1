"""A POST of JSON for each message, signed as Standard Webhooks describes."""

import hmac
import json
from base64 import b64decode, b64encode

import httpx

from channels.channel import OutcomeUnknown, Permit, Receipt, SendError, Trail, always
from channels.group_bots import relayed_refusal
from channels.keys import key_of, message_key
from channels.message import Message
from channels.poster import Poster, short_object
from channels.webhook_json import to_data


def signing_key(secret: str) -> bytes:
    """Raises `ValueError` if what follows `whsec_` is not base64."""
    if not secret.startswith("whsec_"):
        return secret.encode()
    encoded = secret.removeprefix("whsec_").rstrip("=")
    return b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)


class Webhook(Poster):
    whom = "the webhook"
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
        is_taken = False

        def judge(answer: httpx.Response) -> SendError | None:
            nonlocal is_taken
            is_taken = answer.is_success
            said = short_object(answer) if is_taken else b""
            return relayed_refusal(said) or self._status_refusal(answer)

        try:
            self._post(self.url, body, self._headers(payload["id"], body), permit, judge)
        except OutcomeUnknown:
            if not is_taken:  # the body of a 2xx may break off
                raise
        return Receipt(payload["id"])

    def require_findable(self, trail: Trail) -> None:
        """A part is always taken for absent: the receiver knows a second copy by its id."""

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
