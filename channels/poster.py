"""What the destinations that take a POST of JSON have in common."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

import httpx

from channels.attempt import Attempt
from channels.channel import Permit, SendError, always
from channels.http import ping_request, refusal, require_alive
from channels.one_way import OneWay

_LONGEST_ANSWER_BYTES = 4096


@dataclass(frozen=True, kw_only=True)
class Poster(OneWay):
    whom: ClassVar[str]
    url: str = field(repr=False)
    secret: str = field(default="", repr=False)
    proxy: str | None = field(default=None, repr=False)
    timeout_seconds: float
    seconds_between_posts: float = 0
    clock: Callable[[], float]

    def ping(self, is_thorough: bool, permit: Permit = always) -> None:
        def ask() -> None:
            with self._client() as client, client.stream(*ping_request(self.url)) as answer:
                require_alive(self.whom, answer.status_code)

        self._attempt(permit).run(ask, self.timeout_seconds)

    def _post(
        self,
        url: str,
        body: bytes,
        headers: Mapping[str, str],
        permit: Permit,
        judge: Callable[[httpx.Response], SendError | None],
    ) -> None:
        """Raises only `SendError`, such as the one that `judge` finds in the answer."""
        attempt = self._attempt(permit)

        def on_step(step: str, details: dict[str, Any]) -> None:
            # CONNECT only asks a proxy.
            if step.endswith("request_headers.started") and details["request"].method == b"POST":
                attempt.leave()

        def post() -> None:
            client, trace = self._client(), {"trace": on_step}
            posting = client.stream("POST", url, content=body, headers=headers, extensions=trace)
            with client, posting as answer:
                error = judge(answer)
            if error:
                raise error

        attempt.run(post, self.timeout_seconds)

    def _status_refusal(self, answer: httpx.Response) -> SendError | None:
        wait = answer.headers.get("Retry-After", "")
        return refusal(self.whom, answer.status_code, wait, self.clock())

    def _attempt(self, permit: Permit) -> Attempt:
        return Attempt(self.whom, "check `url` and `proxy`", permit)

    def _client(self) -> httpx.Client:
        return httpx.Client(
            proxy=self.proxy,
            trust_env=False,
            verify=httpx.create_ssl_context(),
            timeout=self.timeout_seconds,
            headers={"User-Agent": "hotbrief", "Accept-Encoding": "identity"},
        )


def short_object(answer: httpx.Response) -> bytes:
    """No more is read than could be a bot's answer."""
    body = b""
    for chunk in answer.iter_bytes():
        body += chunk
        if len(body) > _LONGEST_ANSWER_BYTES or not body.lstrip().startswith(b"{"):
            return b""
    return body
