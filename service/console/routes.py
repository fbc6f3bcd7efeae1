"""The console's addresses."""

import re
from contextlib import suppress
from typing import Any, cast

from flask import Blueprint, Flask, Response, current_app, redirect, request, session, url_for
from flask.typing import ResponseReturnValue
from pydantic import ValidationError
from werkzeug.exceptions import BadRequest, Conflict, Forbidden, HTTPException, NotFound

from channels.markdown import to_markdown
from service.api.dify import event_stream
from service.console import access, lists
from service.console.chart import chart_of
from service.console.now import now_page
from service.console.templating import LANGUAGES, render
from service.context.view import View, open_view
from service.operator.actions import ACTION, submit
from service.operator.corrections import CorrectionError
from service.operator.history import history_of
from service.pipeline.execution import Busy, PassRequest
from service.pipeline.runner import Runner
from service.stages.digest.release import deliveries
from service.store.digests import EDITIONS, Edition, edition_id
from service.store.events import EVENTS, stored_event
from service.store.protocol import StoreError

_YEAR_SECONDS = 365 * 86_400

console = Blueprint("console", __name__, template_folder="templates", static_folder="static")


def with_console(app: Flask, runner: Runner) -> Flask:
    app.extensions["hotbrief"] = (runner, access.Attempts())
    access.use_sessions(app, runner.services.settings.server.token.get_secret_value())
    app.register_blueprint(console)
    return app


@console.before_request
def require_sign_in() -> ResponseReturnValue | None:
    if request.endpoint in ("console.login", "console.static"):
        return None
    if not access.is_signed_in():
        return redirect(url_for(".login"), 303)
    if request.method == "POST" and not access.is_from_our_form():
        raise Forbidden("The form is out of date: reload its page.")
    return None


@console.after_request
def protect(response: Response) -> Response:
    response.headers.update(access.HEADERS)
    if (language := request.args.get("lang")) in LANGUAGES:
        response.set_cookie("lang", language, _YEAR_SECONDS, httponly=True, samesite="Lax")
    return response


@console.errorhandler(HTTPException)
@console.errorhandler(StoreError)
def show_error(error: Exception) -> ResponseReturnValue:
    if isinstance(error, HTTPException):
        return _page("error", cause=error.description), error.code or 500
    return _page("error", cause=_runner().services.redact(str(error))), 503


@console.route("/login", methods=["GET", "POST"])
def login() -> ResponseReturnValue:
    if request.method != "POST":
        return _page("login")
    runner, attempts = current_app.extensions["hotbrief"]
    token = runner.services.settings.server.token.get_secret_value()
    match attempts.check(request.remote_addr, request.form.get("token", ""), token):
        case None:
            return (
                _page("login", fault="locked"),
                429,
                {"Retry-After": str(access.ATTEMPTS_SECONDS)},
            )
        case False:
            return _page("login", fault="wrong_token"), 401
    access.sign_in()
    return redirect(url_for(".now"), 303)


@console.post("/logout")
def logout() -> ResponseReturnValue:
    session.clear()
    return redirect(url_for(".login"), 303)


@console.get("/")
def now() -> str:
    return _page("now", **now_page(_view()))


@console.post("/run")
def run_pass() -> ResponseReturnValue:
    dry_run = "dry_run" in request.form
    try:
        return event_stream(_runner().start(PassRequest(dry_run, inputs={"dry_run": dry_run})))
    except Busy as error:
        return Response(str(error), 429, mimetype="text/plain")


@console.get("/events")
def events() -> str:
    view = _view()
    return _page("events", **lists.events_page(view, request.args), category_of=view.category)


@console.get("/events/<event_id>")
def event(event_id: str) -> str:
    view = _view()
    if not (found := EVENTS.get(view.store, event_id)):
        raise NotFound("There is no such event: it was merged into another, or it is too old.")
    return _page("event", history=history_of(view, found), chart=chart_of(found))


@console.get("/review")
def review() -> str:
    return _page("review", **lists.review_page(_view(), request.args))


@console.post("/orders")
def take_action() -> ResponseReturnValue:
    fields = {key: request.form.get(key, "") for key in ("action", "event", "channel", "other")}
    try:
        asked = ACTION.validate_python({**fields, "items": request.form.getlist("items")})
        is_done = submit(_runner().services, asked)
    except ValidationError:
        raise BadRequest("The console has no such action.") from None
    except CorrectionError as error:
        raise Conflict(f"Nothing was changed: {error}.") from None
    if is_done and asked.action in ("post", "approve"):
        with suppress(Busy):  # then that pass sends it
            _runner().start(PassRequest())
    # Only a path of ours, so that the form cannot lead anywhere else.
    back = request.form.get("back", "")
    back = back if re.fullmatch(r"/\w[!-~]*", back) else url_for(".review")
    return redirect(
        f"{back}{'&' if '?' in back else '?'}done={asked.action if is_done else 'queued'}", 303
    )


@console.get("/sources")
def sources() -> str:
    return _page("sources", **lists.sources_page(_view()))


@console.get("/digests")
def digests() -> str:
    return _page("digests", **lists.digests_page(_view(), request.args))


@console.get("/digests/<path:name>/<date>")
def digest(name: str, date: str) -> ResponseReturnValue:
    view = _view()
    edition = _edition(view, name, date.removesuffix(".md"))
    if date.endswith(".md") and edition.message:
        saved_as = {"Content-Disposition": f"attachment; filename=digest-{edition.date}.md"}
        return Response(to_markdown(edition.message), mimetype="text/markdown", headers=saved_as)
    configured = [digest for digest in view.settings.digests if digest.name == name]
    works = deliveries(view, configured[0], edition) if configured else {}
    sent = [work for work in works.values() if work]
    return _page("digest", edition=edition, works=sent, stored_event=stored_event)


def _edition(view: View, name: str, date: str) -> Edition:
    if edition := EDITIONS.get(view.store, edition_id(name, date)):
        return edition
    raise NotFound("There is no such digest.")


def _runner() -> Runner:
    return cast(Runner, current_app.extensions["hotbrief"][0])


def _view() -> View:
    return open_view(_runner().services)


def _page(name: str, /, **values: Any) -> str:
    return render(_runner().services.settings, name, **values)
