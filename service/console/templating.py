"""What every template can use. Only the channels' own renderer yields markup."""

import tomllib
from datetime import datetime
from functools import cache
from importlib.resources import files
from typing import Any
from urllib.parse import quote, urlencode

from flask import render_template, request, session
from markupsafe import Markup

from channels.html import to_html
from service.common.reasons import worded
from service.config.settings import Settings

LANGUAGES = ("zh", "en")


def render(settings: Settings, page: str, /, **values: Any) -> str:
    language = _language(settings)

    def local(moment: float | str, form: str = "%m-%d %H:%M") -> str:
        timestamp = (
            datetime.fromisoformat(moment).timestamp() if isinstance(moment, str) else moment
        )
        return datetime.fromtimestamp(timestamp, settings.zone).strftime(form) if timestamp else "–"

    labels = {source.name: source.label_in(language) for source in settings.sources}
    return render_template(
        f"{page}.html",
        **values,
        view=page,
        settings=settings,
        language=language,
        csrf=session.get("csrf"),
        t=lambda key: _words().get(key, (key, key))[LANGUAGES.index(language)],
        label=lambda name: labels.get(name, name),
        local=local,
        say=lambda text: worded(text, language),
        rendered=lambda message: Markup(to_html(message)),
        here=_here,
    )


def _language(settings: Settings) -> str:
    chosen = (request.args.get("lang"), request.cookies.get("lang"))
    preferred = request.accept_languages.best_match(LANGUAGES) or settings.language
    return next((language for language in chosen if language in LANGUAGES), preferred)


def _here(**changes: object) -> str:
    """This page's address, with some of its query changed."""
    query = {key: value for key, value in request.args.items() if key not in ("done", "lang")}
    return f"{request.script_root}{quote(request.path)}?{urlencode(query | changes)}".rstrip("?")


@cache
def _words() -> dict[str, tuple[str, str]]:
    return tomllib.loads((files("service.console") / "words.toml").read_text(encoding="utf-8"))
