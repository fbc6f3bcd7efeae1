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
from service.common.reasons import explained, known, worded
from service.config.settings import Settings
from service.console.naming import with_labels

LANGUAGES = ("zh", "en")


def render(settings: Settings, now: float, page: str, /, **values: Any) -> str:
    language = _language(settings)

    def local(moment: float | str, form: str = "%m-%d %H:%M") -> str:
        timestamp = _timestamp(moment)
        return datetime.fromtimestamp(timestamp, settings.zone).strftime(form) if timestamp else "–"

    def t(key: str) -> str:
        return _words().get(key, (key, key))[LANGUAGES.index(language)]

    def ago(moment: float | str) -> str:
        minutes = int(now - _timestamp(moment)) // 60
        ages = (("days", minutes // 1440), ("hours", minutes // 60), ("minutes", minutes))
        return next((t(f"{unit}_ago").format(n=n) for unit, n in ages if n > 0), t("just_now"))

    labels = {source.name: source.label_in(language) for source in settings.sources}
    return render_template(
        f"{page}.html",
        **values,
        view=page,
        settings=settings,
        language=language,
        csrf=session.get("csrf"),
        t=t,
        ago=ago,
        label=lambda name: labels.get(name, name),
        labels=lambda names: t("comma").join(labels.get(name, name) for name in names),
        local=local,
        say=lambda text: worded(with_labels(text, labels), language),
        known=known,
        explain=lambda text: explained(with_labels(text, labels), language),
        rendered=lambda message: Markup(to_html(message)),
        here=_here,
    )


def _timestamp(moment: float | str) -> float:
    return datetime.fromisoformat(moment).timestamp() if isinstance(moment, str) else moment


def _language(settings: Settings) -> str:
    # Werkzeug's best match prefers any exact tag, so `zh-CN,en;q=0.9` would get English.
    accepted = sorted(request.accept_languages, key=lambda pair: -pair[1])
    tags = (tag.lower().partition("-")[0] for tag, quality in accepted if quality)
    wanted = (request.args.get("lang"), request.cookies.get("lang"), *tags)
    return next((language for language in wanted if language in LANGUAGES), settings.language)


def _here(**changes: object) -> str:
    """This page's address, with some of its query changed. None takes a key out."""
    query = {key: value for key, value in request.args.items() if key not in ("done", "lang")}
    kept = {key: value for key, value in (query | changes).items() if value is not None}
    return f"{request.script_root}{quote(request.path)}?{urlencode(kept)}".rstrip("?")


@cache
def _words() -> dict[str, tuple[str, str]]:
    return tomllib.loads((files("service.console") / "words.toml").read_text(encoding="utf-8"))
