"""The app on waitress."""

import json
import logging
import threading
import time
from contextlib import suppress
from functools import partial
from typing import Any, cast

from flask import Flask
from waitress.channel import HTTPChannel
from waitress.server import BaseWSGIServer, create_server
from waitress.task import ErrorTask

from service.api.app import MAX_BODY_BYTES
from service.api.dify import error_body
from service.chat.polling import Listener
from service.pipeline.execution import Busy, PassRequest
from service.pipeline.runner import Runner
from service.stages.alert.scheduler_monitor import SchedulerMonitor

_FLUSH_SECONDS = 0.2
_IDLE_SECONDS = 20
# Just below waitress's limit of 100, at which it stops accepting: in a burst, a caller that has
# not yet been read looks idle too.
_MOST_CONNECTIONS = 90

_log = logging.getLogger(__name__)


class _DifyErrorTask(ErrorTask):
    """waitress refuses an oversized or malformed request itself, in plain text unless told."""

    def execute(self) -> None:
        error = cast(Any, self.request).error
        message = "The body is larger than 1 MB." if error.code == 413 else error.reason
        body = json.dumps(error_body(error.code, message)).encode()
        headers = [("Content-Type", "application/json")]
        error.to_response = lambda ident: (f"{error.code} {error.reason}", headers, body)
        super().execute()


class _Connection(HTTPChannel):
    """Makes room for itself, so that those who send or read nothing cannot keep a trigger out."""

    error_task_class = _DifyErrorTask

    def add_channel(self, map: Any = None) -> None:
        others = list(cast(Any, self.server).active_channels.values())
        if len(others) >= _MOST_CONNECTIONS and (idle := [c for c in others if not c.requests]):
            min(idle, key=lambda channel: channel.last_activity).handle_close()
        super().add_channel(map)


def _start_pass(runner: Runner) -> None:
    with suppress(Busy):  # then that pass, or the next, does the work
        runner.start(PassRequest())


def serve(app: Flask, runner: Runner) -> None:
    """Answer until `runner.stop` is set, and then until the pass in hand has answered."""
    settings = runner.services.settings.server
    BaseWSGIServer.channel_class = _Connection
    server: Any = create_server(
        app,
        host=settings.host,
        port=settings.port,
        threads=8,
        channel_timeout=_IDLE_SECONDS,
        cleanup_interval=_IDLE_SECONDS // 4,
        max_request_body_size=MAX_BODY_BYTES + 1,
        ident="hotbrief",
    )
    threading.Thread(target=server.run, name="http", daemon=True).start()
    port = getattr(server, "effective_port", settings.port)
    _log.info("listening on http://%s:%s", settings.host, port)
    SchedulerMonitor(runner.services).start(runner.stop, lambda: runner.services)
    with Listener(lambda: runner.services, runner.stop, partial(_start_pass, runner)).listening():
        runner.stop.wait()
    runner.wait()
    server.task_dispatcher.shutdown(cancel_pending=False)
    time.sleep(_FLUSH_SECONDS)
