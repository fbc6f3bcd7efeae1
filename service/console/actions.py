"""The routes that take an operator's actions."""

import re
from contextlib import suppress

from flask import redirect, request, url_for
from flask.typing import ResponseReturnValue
from pydantic import ValidationError
from werkzeug.exceptions import BadRequest, Conflict

from service.console.blueprint import console, current_runner
from service.operator.actions import ACTION, submit
from service.operator.corrections import CorrectionError
from service.pipeline.execution import Busy, PassRequest


@console.post("/orders")
def take_action() -> ResponseReturnValue:
    fields = {key: request.form.get(key, "") for key in ("action", "event", "channel", "other")}
    try:
        asked = ACTION.validate_python({**fields, "items": request.form.getlist("items")})
        is_done = submit(current_runner().services, asked)
    except ValidationError:
        raise BadRequest("The console has no such action.") from None
    except CorrectionError as error:
        raise Conflict(f"Nothing was changed: {error}.") from None
    if is_done and asked.action in ("post", "approve"):
        with suppress(Busy):  # then that pass sends it
            current_runner().start(PassRequest())
    # Only a path of ours, so that the form cannot lead anywhere else.
    back = request.form.get("back", "")
    back = back if re.fullmatch(r"/\w[!-~]*", back) else url_for(".review")
    return redirect(
        f"{back}{'&' if '?' in back else '?'}done={asked.action if is_done else 'queued'}", 303
    )
