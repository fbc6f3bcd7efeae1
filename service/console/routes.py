"""The console's addresses."""

from flask import Flask, Response, current_app, redirect, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import Forbidden, NotFound

from service.api.dify import event_stream
from service.console import access, actions, digest, errors, lists, merging, pause, questions  # noqa: F401 (they add their routes)
from service.console.addresses import feeds_page
from service.console.blueprint import console, current_runner, current_services, current_view, page
from service.console.chart import chart_of
from service.console.now import now_page
from service.console.sources import sources_page
from service.console.templating import LANGUAGES
from service.operator.history import history_of
from service.pipeline.execution import Busy, PassRequest
from service.pipeline.runner import Runner
from service.query.rankings import Rankings
from service.store.events import surviving_event

_YEAR_SECONDS = 365 * 86_400


def with_console(app: Flask, runner: Runner) -> Flask:
    app.extensions["hotbrief"] = (runner, access.Attempts())
    access.use_sessions(app, runner.services.settings.server.token.get_secret_value())
    app.register_blueprint(console)
    return app


@console.before_request
def require_sign_in() -> ResponseReturnValue | None:
    if request.endpoint in ("console.login", "console.static"):
        return None
    # Signing out clears this browser even while the store is down.
    is_leaving = request.endpoint == "console.logout" and access.is_from_our_form()
    if not (is_leaving or access.is_signed_in(current_services().store)):
        access.remember_page()
        return redirect(url_for(".login"), 303)
    if request.method == "POST" and not access.is_from_our_form():
        raise Forbidden
    return None


@console.after_request
def protect(response: Response) -> Response:
    response.headers.update(access.HEADERS)
    if (language := request.args.get("lang")) in LANGUAGES:
        response.set_cookie("lang", language, _YEAR_SECONDS, httponly=True, samesite="Lax")
    return response


@console.route("/login", methods=["GET", "POST"])
def login() -> ResponseReturnValue:
    if request.method != "POST":
        return page("login")
    services, attempts = current_services(), current_app.extensions["hotbrief"][1]
    token = services.settings.server.token.get_secret_value()
    match attempts.check(request.remote_addr, request.form.get("token", ""), token):
        case None:
            return (
                page("login", fault="locked"),
                429,
                {"Retry-After": str(access.ATTEMPTS_SECONDS)},
            )
        case False:
            return page("login", fault="wrong_token"), 401
    return redirect(access.sign_in(services.store), 303)


@console.post("/logout")
def logout() -> ResponseReturnValue:
    access.sign_out(current_services().store)
    return redirect(url_for(".login"), 303)


@console.get("/")
def now() -> str:
    return page("now", **now_page(current_view(), current_runner(), request.args.get("ran", "")))


@console.post("/run")
def run_pass() -> ResponseReturnValue:
    dry_run = "dry_run" in request.form
    try:
        return event_stream(
            current_runner().start(PassRequest(dry_run, inputs={"dry_run": dry_run}))
        )
    except Busy as error:
        return Response(str(error), 429, mimetype="text/plain")


@console.get("/events")
def events() -> str:
    return page("events", **lists.events_page(current_view(), request.args))


@console.get("/events/<event_id>")
def event(event_id: str) -> ResponseReturnValue:
    view = current_view()
    if not (found := surviving_event(view.store, event_id)):
        raise NotFound
    if found.id != event_id:
        return redirect(url_for(".event", event_id=found.id, done=request.args.get("done")))
    chart = chart_of(found, Rankings(view).spells)
    return page("event", history=history_of(view, found), chart=chart)


@console.get("/review")
def review() -> str:
    return page("review", **lists.review_page(current_view(), request.args))


@console.get("/sources")
def sources() -> str:
    return page("sources", **sources_page(current_view()))


@console.get("/feeds")
def feeds() -> str:
    return page("feeds", **feeds_page(current_services().settings))
