"""`hot` and `trend`, with the commands' JSON."""

from dataclasses import asdict
from urllib.parse import quote

from flask import Blueprint, jsonify, request
from flask.typing import ResponseReturnValue

from service.api.dify import error_body
from service.common.reasons import Invalid
from service.context.view import open_view
from service.pipeline.runner import Runner
from service.query.answers import MOST_ROWS
from service.query.hot import hot_now
from service.query.trend import USUAL_ROWS, trend_of


def questions(runner: Runner) -> Blueprint:
    blueprint = Blueprint("questions", __name__, url_prefix="/v1")

    @blueprint.get("/hot")
    def hot() -> ResponseReturnValue:
        found = hot_now(
            open_view(runner.services),
            ",".join(request.args.getlist("source")),
            request.args.get("category", ""),
            request.args.get("direction", ""),
            _limit(MOST_ROWS),
        )
        # The body is an array, which has no place for these.
        headers = {"X-Total-Count": str(found.total)}
        if found.last_pass:
            headers["X-Last-Pass"] = found.last_pass.at
        if found.unread:
            headers["X-Unread"] = ",".join(map(quote, found.unread))
        return jsonify(list(map(asdict, found.events))), headers

    @blueprint.get("/trend")
    def trend() -> ResponseReturnValue:
        words = " ".join(request.args.getlist("q"))
        return asdict(trend_of(open_view(runner.services), words, _limit(USUAL_ROWS)))

    @blueprint.errorhandler(Invalid)
    def refuse(error: Invalid) -> ResponseReturnValue:
        return error_body(400, str(error)), 400

    return blueprint


def _limit(usual: int) -> int:
    """What is no number is as far out of range as 0."""
    return request.args.get("limit", 0, int) if request.args.get("limit") else usual
