"""Finds out what became of a send through Apprise, by watching its HTTP requests.

Apprise answers only yes or no, and says yes when DingTalk or WeCom refuse with HTTP 200. It takes
no session, so `Session.send` is wrapped, as is the making of a connection; outside a watched thread
the wrappers do nothing.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from socket import socket
from ssl import SSLCertVerificationError
from typing import Any

from requests import PreparedRequest, Request, Response, Session
from urllib3.exceptions import ConnectTimeoutError
from urllib3.util import connection

from channels.attempt import Attempt
from channels.bot_answers import bot_refusal
from channels.channel import (
    NotSent,
    OutcomeUnknown,
    SendError,
    unanswered,
    unreachable,
)
from channels.http import ping_request, refusal, require_alive

_BOTS = re.compile("Feishu|DingTalk|WeCom")


class _Diverted(BaseException):
    """Ends a send at its first request. Apprise would swallow an `Exception`."""


@dataclass
class RequestObserver:
    whom: str
    url: str = field(repr=False)
    proxy: str | None = field(repr=False)
    attempt: Attempt
    clock: Callable[[], float]
    _outcomes: list[SendError | None] = field(default_factory=list)
    """Of each request; None for one that was taken."""
    _is_pinging: bool = False
    _is_connecting: bool = False

    @property
    def has_not_connected(self) -> bool:
        """It still awaits its first connection, as while a name lookup hangs."""
        return self._is_connecting and not self._outcomes

    def ping(self, notify: Callable[[], bool]) -> None:
        """Only a send shows which host a service uses. The host gets a ping in its place."""
        _observer.set(self)
        self._is_pinging = True
        try:
            notify()
        except _Diverted as diverted:
            diverted.args[0]()

    def over(self, notify: Callable[[], bool]) -> None:
        """Call it on a thread that does nothing else."""
        _observer.set(self)
        self.attempt.leave()  # not every service speaks HTTP
        is_sent = False
        with suppress(SendError):  # among the outcomes already
            is_sent = notify()
        outcomes = self._outcomes
        if is_sent and not any(outcomes[-1:]):
            return
        faults = [fault for fault in outcomes if fault]
        if not faults:
            raise OutcomeUnknown(
                "Apprise reports a failure at {at}, and not its cause", at=self.whom
            )
        if len(faults) < len(outcomes) or any(isinstance(f, OutcomeUnknown) for f in faults[:-1]):
            raise OutcomeUnknown("only some requests were refused: {cause}", cause=faults[-1])
        raise faults[-1]

    def send(self, session: Session, request: PreparedRequest, **options: Any) -> Response:
        options["proxies"] = {"all": self.proxy} if self.proxy else {}  # not the environment's
        options["allow_redirects"] = False
        if self._is_pinging:
            raise _Diverted(partial(self._ping, str(request.url), options))
        try:
            self.attempt.leave()
            answer = _unobserved_send(session, request, **options)
        except Exception as fault:
            self._outcomes.append(self._failure(fault))
            raise
        wait = answer.headers.get("Retry-After", "")
        self._outcomes.append(
            self._bot_refusal(answer) or refusal(self.whom, answer.status_code, wait, self.clock())
        )
        return answer

    def connect(self, *arguments: Any, **options: Any) -> socket:
        self._is_connecting = True
        try:
            connected = _unobserved_connect(*arguments, **options)
        finally:
            self._is_connecting = False
        try:
            self.attempt.leave()
        except NotSent:
            connected.close()
            raise
        return connected

    def _ping(self, url: str, options: dict[str, Any]) -> None:
        request, options = Request(*ping_request(url)).prepare(), options | {"stream": True}
        with Session() as session, _unobserved_send(session, request, **options) as answer:
            require_alive(self.whom, answer.status_code)

    def _failure(self, fault: BaseException) -> SendError:
        if isinstance(fault, SendError):
            return fault
        name = type(fault).__name__
        if _never_connected(fault):
            return unreachable(self.whom, name, fix="check `url` and `proxy`")
        return unanswered(self.whom, name)

    def _bot_refusal(self, answer: Response) -> SendError | None:
        if not _BOTS.search(self.whom):
            return None
        return bot_refusal(self.whom, answer.status_code, answer.content, self.url)


def _never_connected(fault: BaseException | None) -> bool:
    """`requests` has one error for a connection that was never made and one that broke."""
    return fault is not None and (
        isinstance(fault, ConnectTimeoutError | SSLCertVerificationError)  # a refusal is the first
        or str(fault).startswith("Tunnel connection failed")
        or _never_connected(fault.__cause__ or fault.__context__)
    )


def _send(session: Session, request: PreparedRequest, **options: Any) -> Response:
    observer = _observer.get()
    return (observer.send if observer else _unobserved_send)(session, request, **options)


def _connect(*arguments: Any, **options: Any) -> socket:
    observer = _observer.get()
    return (observer.connect if observer else _unobserved_connect)(*arguments, **options)


_observer: ContextVar[RequestObserver | None] = ContextVar("observer", default=None)
_unobserved_send = Session.send
Session.send = _send  # type: ignore[method-assign, assignment]
_unobserved_connect = connection.create_connection
connection.create_connection = _connect
