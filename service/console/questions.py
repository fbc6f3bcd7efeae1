"""The pages that ask the query layer: what is hot now, and some words over the retained days."""

from flask import request
from flask.typing import ResponseReturnValue

from service.common.reasons import Invalid, reason_of
from service.console.blueprint import console, current_view, page
from service.console.day_chart import day_chart_of
from service.editorial.lexicon import CATEGORIES
from service.query.answers import MOST_ROWS
from service.query.hot import DIRECTIONS, hot_now
from service.query.rankings import CURRENT_SECONDS
from service.query.trend import trend_of

_FIRST_ROWS = 50
_SHARED = {
    "categories": CATEGORIES,
    "directions": DIRECTIONS,
    "most_rows": MOST_ROWS,
    "current_seconds": CURRENT_SECONDS,
}


@console.get("/hot")
def hot() -> ResponseReturnValue:
    filters = {name: request.args.get(name, "") for name in ("source", "category", "direction")}
    try:
        found = hot_now(current_view(), **filters, limit=_limit())
    except Invalid as error:
        return page("hot", **_SHARED, refusal=reason_of(error)), 400
    return page("hot", **_SHARED, found=found)


@console.get("/trend")
def trend() -> ResponseReturnValue:
    if not (words := request.args.get("q", "").strip()):
        return page("trend")
    try:
        found = trend_of(current_view(), words, _limit())
    except Invalid as error:
        return page("trend", refusal=reason_of(error)), 400
    return page("trend", **_SHARED, found=found, chart=day_chart_of(found.days))


def _limit() -> int:
    return request.args.get("limit", _FIRST_ROWS, int)
