"""The app on waitress."""

import json
import logging
import threading
import time
from typing import Any, cast

from flask import Flask
from waitress.channel import HTTPChannel
from waitress.server import create_server
from waitress.task import ErrorTask

from service.api.app import MAX_BODY_BYTES
from service.api.dify import error_body
from service.pipeline.runner import Runner
from service.stages.alert.scheduler_monitor import SchedulerMonitor

_FLUSH_SECONDS = 0.2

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


def serve(app: Flask, runner: Runner) -> None:
    """Answer until `runner.stop` is set, and then until the pass in hand has answered."""
    settings = runner.services.settings.server
    HTTPChannel.error_task_class = _DifyErrorTask
    server: Any = create_server(
        app,
        host=settings.host,
        port=settings.port,
        threads=8,
        max_request_body_size=MAX_BODY_BYTES + 1,
        ident="hotbrief",
    )
    threading.Thread(target=server.run, name="http", daemon=True).start()
    port = getattr(server, "effective_port", settings.port)
    _log.info("listening on http://%s:%s", settings.host, port)
    SchedulerMonitor(runner.services).start(runner.stop)
    runner.stop.wait()
    runner.wait()
    server.task_dispatcher.shutdown(cancel_pending=False)
    time.sleep(_FLUSH_SECONDS)
