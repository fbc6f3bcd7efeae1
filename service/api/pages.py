"""The archive's pages. Their own links are relative, so they work under any path prefix."""

import hashlib
import tomllib
from base64 import b64encode
from dataclasses import replace
from datetime import date
from functools import cache
from importlib.resources import files
from typing import Any
from urllib.parse import quote, urlencode

from flask import Blueprint, Response, render_template, request
from markupsafe import Markup
from werkzeug.exceptions import BadRequest, NotFound

from channels.html import STYLE, to_html
from channels.outline import one_line
from service.api.access import check_access
from service.api.archive import channel_day, digest_day
from service.config.settings import Settings
from service.context.view import open_view
from service.pipeline.runner import Runner

_LANGUAGES = ("zh", "en")
_DAYS = {"digests": digest_day, "channels": channel_day}


def pages(runner: Runner) -> Blueprint:
    blueprint = Blueprint("pages", __name__)

    @blueprint.get("/feeds/<any(channels, digests):kind>/<path:name>.html")
    def page(kind: str, name: str) -> Response:
        services = runner.services
        settings, discreet = services.settings, services.discreet
        check_access(settings.feeds)
        owner = next((owner for owner in getattr(settings, kind) if owner.name == name), None)
        if not owner:
            raise NotFound
        language, (asked, number) = owner.language or settings.language, _asked()
        view = open_view(services)
        day = _DAYS[kind](view, name, language, asked, number)
        told = [replace(told, message=discreet(told.message)) for told in day.told]
        # Only a key that came in the address, and was needed there, goes into links.
        key = None if settings.feeds.public else request.args.get("key")
        response = _rendered(
            settings,
            language,
            kind,
            name=getattr(owner, "title", "") or name,
            day=replace(day, told=told),
            asked=asked,
            page=number,
            today=str(view.local_time.date()),
            link=lambda form, **query: _link(f"{name}.{form}", **query, key=key),
        )
        if not told and (asked or number > 1):
            response.status_code = 404
            return response
        response.add_etag()
        return response.make_conditional(request)  # type: ignore[return-value]

    return blueprint


def asks_for_a_page() -> bool:
    return request.path.startswith("/feeds/") and request.path.endswith(".html")


def error_page(settings: Settings, status: int) -> Response:
    """In the service's language, as a channel's own would tell a stranger that it exists."""
    is_off = not (settings.feeds.key or settings.feeds.public)
    cause = "off" if is_off else str(status) if str(status) in _words() else "500"
    response = _rendered(settings, settings.language, "error", cause=cause)
    response.status_code = status
    return response


def _asked() -> tuple[str | None, int]:
    """The date and the page."""
    day, page = request.args.get("date"), request.args.get("page", "1")
    if not (page.isdecimal() and len(page) < 10 and int(page)):
        raise BadRequest
    try:
        return str(date.fromisoformat(day)) if day else None, int(page)
    except ValueError:
        raise BadRequest from None


def _link(path: str, **query: object) -> str:
    given = urlencode({key: value for key, value in query.items() if value})
    return f"{quote(path.rpartition('/')[2])}?{given}".removesuffix("?")


def _rendered(settings: Settings, language: str, template: str, **values: Any) -> Response:
    def say(key: str, **values: object) -> str:
        return _words()[key][_LANGUAGES.index(language)].format(**values)

    def day_name(text: str) -> str:
        day = date.fromisoformat(text)
        month, weekday = say("months").split()[day.month - 1], say("days").split()[day.weekday()]
        return say("date", day=day.day, month=month, weekday=weekday)

    page = render_template(
        f"archive/{template}.html",
        **values,
        language=language,
        style=Markup(_style()),
        say=say,
        day_name=day_name,
        one_line=one_line,
        replace=replace,
        rendered=lambda message, **how: Markup(to_html(message, **how)),
    )
    style = b64encode(hashlib.sha256(_style().encode()).digest()).decode()
    headers = {
        "Content-Security-Policy": f"default-src 'none'; style-src 'sha256-{style}'; "
        "base-uri 'none'; form-action 'none'",
        "Referrer-Policy": "no-referrer",  # the address holds the key
        "X-Content-Type-Options": "nosniff",
        "X-DNS-Prefetch-Control": "off",
        "Cache-Control": "private, no-cache",
        "X-Robots-Tag": "all" if settings.feeds.public else "noindex",
    }
    return Response(page, headers=headers)


@cache
def _style() -> str:
    return f"{STYLE}\n{_file('archive.css')}"


@cache
def _words() -> dict[str, tuple[str, str]]:
    return tomllib.loads(_file("words.toml"))


def _file(name: str) -> str:
    return (files("service.api") / "templates" / "archive" / name).read_text(encoding="utf-8")
