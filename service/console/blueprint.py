"""What the console's routes share."""

from typing import Any, cast

from flask import Blueprint, current_app, g

from service.console.templating import render
from service.context.view import View, open_view
from service.context.wiring import Services
from service.pipeline.runner import Runner
from service.query.rankings import Rankings

console = Blueprint("console", __name__, template_folder="templates", static_folder="static")


def current_runner() -> Runner:
    return cast(Runner, current_app.extensions["hotbrief"][0])


def current_services() -> Services:
    """The same for a whole request, though the settings may change meanwhile."""
    return cast(Services, g.setdefault("services", current_runner().services))


def current_view() -> View:
    return open_view(current_services())


def page(name: str, /, **values: Any) -> str:
    services = current_services()
    return render(services.settings, services.clock(), name, **values)


@console.context_processor
def _with_rankings() -> dict[str, Rankings]:
    services = current_services()
    return {"rankings": Rankings(View(services, services.store))}
