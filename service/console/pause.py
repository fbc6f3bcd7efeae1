"""Ends a pause, which must be possible even when the alert chat is not."""

from flask import redirect, url_for
from flask.typing import ResponseReturnValue

from service.console.blueprint import console, current_view
from service.store.pause import switching


@console.post("/resume")
def resume() -> ResponseReturnValue:
    view = current_view()
    view.store.commit(switching(view.store, False, view.now))
    return redirect(url_for(".now"), 303)
