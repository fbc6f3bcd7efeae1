"""A Redis client whose every wait has a limit."""

from concurrent.futures import Future, wait
from socket import socket
from typing import Any

import redis
from redis.backoff import ConstantBackoff
from redis.retry import Retry

from channels.attempt import in_background

# A resolver asks again after 5 seconds.
_CONNECT_SECONDS = 6.0


def client_for(url: str) -> Any:
    client = redis.Redis.from_url(
        url,
        decode_responses=True,
        encoding_errors="surrogateescape",
        protocol=2,
        socket_connect_timeout=2,
        socket_timeout=5,
        retry=Retry(ConstantBackoff(0.1), retries=1),
    )
    pool = client.connection_pool
    pool.connection_class = _bounded(pool.connection_class)
    return client


def _bounded(kind: Any) -> Any:
    """The client's own timeout leaves out the name lookup."""
    overdue: set[Future[socket]] = set()

    def discard(attempt: Future[socket]) -> None:
        overdue.discard(attempt)
        if not attempt.exception():
            attempt.result().close()

    class Bounded(kind):  # type: ignore[misc]
        def _connect(self) -> socket:
            if not overdue:  # else each call of a pass would wait as long again
                attempt: Future[socket] = in_background(super()._connect)
                if wait([attempt], _CONNECT_SECONDS).done:
                    return attempt.result()
                overdue.add(attempt)
                attempt.add_done_callback(discard)
            raise OSError("its name lookup hangs")

    return Bounded
