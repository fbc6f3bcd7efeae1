import logging
from datetime import datetime
from functools import partial
from typing import Any

from flask import Flask, Response, request
from flask.typing import ResponseReturnValue
from prometheus_client import generate_latest
from werkzeug.exceptions import BadRequest, HTTPException, NotFound, Unauthorized

from service.api.dify import blocking_body, detail_body, error_body, event_stream
from service.api.feeds import feeds
from service.api.metrics import StoreCollector
from service.api.pages import asks_for_a_page, error_page, pages
from service.api.questions import questions
from service.api.request import read_request
from service.api.secrets import is_secret
from service.context.wiring import Services
from service.pipeline.execution import Busy, PassRequest
from service.pipeline.runner import Runner
from service.store.reports import Status

MAX_BODY_BYTES = 1024 * 1024
_FLAGS = {"true": True, "1": True, "false": False, "0": False}

_log = logging.getLogger(__name__)


def create_app(runner: Runner) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = MAX_BODY_BYTES
    app.json.ensure_ascii = False  # type: ignore[attr-defined]
    app.register_blueprint(feeds(runner))
    app.register_blueprint(pages(runner))
    app.register_blueprint(questions(runner))
    app.register_error_handler(Exception, partial(_show_error, runner))

    @app.before_request
    def require_token() -> None:
        # The feeds, their pages and the console have their own ways in.
        has_own_way = request.blueprint in ("feeds", "console") or asks_for_a_page()
        if request.endpoint != "health" and not has_own_way:
            _check_token(runner.services.settings.server.token.get_secret_value())

    @app.get("/healthz")
    def health() -> ResponseReturnValue:
        return {"status": "ok"}

    @app.get("/metrics")
    def metrics() -> ResponseReturnValue:
        text = generate_latest(StoreCollector(runner.services))
        return Response(text, content_type="text/plain; version=0.0.4; charset=utf-8")

    @app.post("/v1/workflows/run")
    def run_pass() -> ResponseReturnValue:
        if (strict := _FLAGS.get(request.args.get("strict", "false").lower())) is None:
            raise BadRequest("strict: write true or false")
        services = runner.refresh()
        asked, streaming = _asked(services)
        execution = runner.start(asked, services)
        if streaming:
            return event_stream(execution)
        report = execution.result()
        return blocking_body(report), 502 if strict and report.status == Status.FAILED else 200

    @app.get("/v1/workflows/run/<uuid:pass_id>")
    def show_pass(pass_id: object) -> ResponseReturnValue:
        if report := runner.report(str(pass_id)):
            return detail_body(report)
        raise NotFound("Workflow run not found.")

    return app


def _asked(services: Services) -> tuple[PassRequest, bool]:
    today = datetime.fromtimestamp(services.clock(), services.settings.zone).date()
    try:
        return read_request(request.get_data(), services.settings, today)
    except BadRequest as error:
        if services.bad_edit:  # the name that is not known may be in that edit
            error.description = f"{error.description} ({services.bad_edit})"
        raise


def _check_token(token: str) -> None:
    scheme, _, given = request.headers.get("Authorization", "").partition(" ")
    if not (is_secret(given.strip(), token) and scheme.lower() == "bearer"):
        raise Unauthorized("Send the header `Authorization: Bearer TOKEN` with the right token.")


def _show_error(runner: Runner, error: Exception) -> ResponseReturnValue:
    body, status = _as_dify_error(error)
    return error_page(runner.services.settings, status) if asks_for_a_page() else (body, status)


def _as_dify_error(error: Exception) -> tuple[dict[str, Any], int]:
    if isinstance(error, Busy):
        return error_body(429, str(error)), 429
    if isinstance(error, HTTPException) and error.code:
        return error_body(error.code, error.description or error.name), error.code
    _log.error("the request failed", exc_info=error)
    return error_body(500, "The request failed; the service's log has the cause."), 500
