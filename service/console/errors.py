"""Errors as pages, each with its next step."""

import logging

from flask import Response, make_response, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from service.api.pages import error_page
from service.common.reasons import Text, cleaned, reason_of
from service.console.access import HEADERS
from service.console.blueprint import console, current_services, page
from service.store.protocol import StoreError

STATUSES = (400, 403, 404, 405, 409, 500, 503)
"""Those with words of their own."""

_log = logging.getLogger(__name__)


@console.errorhandler(Exception)
def show_error(error: Exception) -> ResponseReturnValue:
    if isinstance(error, HTTPException):
        # Werkzeug's own descriptions are English, and say no more than the status.
        is_ours = error.description != type(error).description
        return _page(error.code or 500, error.description or "" if is_ours else "")
    if isinstance(error, StoreError):
        return _page(503, cleaned(reason_of(error), current_services().redact))
    _log.error("the request failed", exc_info=error)
    return _page(500)


@console.after_app_request
def show_a_browser_a_page(response: Response) -> Response:
    """Where the API would answer a mistyped address in JSON."""
    if not (response.status_code >= 400 and response.is_json and _is_from_a_browser()):
        return response
    unknown = request.routing_exception
    status = (unknown.code if unknown else None) or response.status_code
    if request.path.startswith("/feeds/"):  # a reader, who has no use for the console
        return error_page(current_services().settings, status)
    return make_response(*_page(status), HEADERS) if unknown else response


def _is_from_a_browser() -> bool:
    best = request.accept_mimetypes.best_match(("application/json", "text/html"))
    is_for_the_api = "Authorization" in request.headers or request.path.startswith("/v1/")
    return best == "text/html" and not is_for_the_api


def _page(status: int, cause: Text = "") -> tuple[str, int]:
    like = status if status in STATUSES else 400 if status < 500 else 500
    return page("error", status=like, cause=cause), status
