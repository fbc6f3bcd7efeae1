"""What the console's routes share."""

from typing import Any, cast

from flask import Blueprint, current_app

from service.console.templating import render
from service.context.view import View, open_view
from service.pipeline.runner import Runner

console = Blueprint("console", __name__, template_folder="templates", static_folder="static")


def current_runner() -> Runner:
    return cast(Runner, current_app.extensions["hotbrief"][0])


def current_view() -> View:
    return open_view(current_runner().services)


def page(name: str, /, **values: Any) -> str:
    return render(current_runner().services.settings, name, **values)
