"""The routes that take an operator's actions, and tell what became of them."""

import re
from dataclasses import dataclass
from typing import Any

from flask import redirect, request, session, url_for
from flask.typing import ResponseReturnValue
from pydantic import ValidationError
from werkzeug.exceptions import BadRequest

from service.common.reasons import Text, reason_of
from service.console.blueprint import console, current_runner, current_services, current_view, page
from service.context.view import View
from service.operator.actions import ACTION, RECEIPTS, Receipt, latest_receipts, submit
from service.operator.corrections import CorrectionError
from service.operator.progress import deliveries_for
from service.pipeline.follow_through import follow_through

_FIELDS = ("action", "event", "channel", "other", "seen", "version")
_RECEIPTS_SHOWN = 10


@dataclass(frozen=True)
class Outcome:
    """What has become of an action by now."""

    receipt: Receipt
    state: str
    """A key of `words.toml`, and the badge's class."""
    why: Text

    @property
    def is_moving(self) -> bool:
        return self.state in ("queued", "sending") or (self.state == "written" and not self.why)


@console.post("/orders")
def take_action() -> ResponseReturnValue:
    form, runner = request.form, current_runner()
    fields = {key: form.get(key, "") for key in _FIELDS}
    lists = {key: form.getlist(key) for key in ("items", "titles")}
    try:
        asked = ACTION.validate_python({**fields, **lists})
        is_done = submit(current_services(), asked)
    except ValidationError:
        raise BadRequest from None
    except CorrectionError as error:
        return page("error", status=409, cause=reason_of(error)), 409
    follow_through(runner, is_queued=not is_done, sends=asked.sends)
    session["action"] = asked.serial
    # Only a path of ours, so that the form cannot lead anywhere else.
    back = form.get("back", "")
    back = back if re.fullmatch(r"/\w[!-~]*", back) else url_for(".review")
    path, hash_sign, place = back.partition("#")
    done = f"{'&' if '?' in path else '?'}done={asked.action if is_done else 'queued'}"
    return redirect(f"{path}{done}{hash_sign}{place}", 303)


@console.get("/orders/<serial>")
def action_state(serial: str) -> ResponseReturnValue:
    """For a page to reload itself once there is news."""
    view = current_view()
    receipt = RECEIPTS.get(view.store, serial)
    return {"is_moving": bool(receipt and _outcome(view, receipt).is_moving)}


@console.context_processor
def outcomes() -> dict[str, Any]:
    return {"last_outcome": _last_outcome, "latest_outcomes": _latest_outcomes}


def _last_outcome() -> Outcome | None:
    """Of this browser's last action."""
    view = current_view()
    receipt = RECEIPTS.get(view.store, session.get("action", ""))
    return _outcome(view, receipt) if receipt else None


def _latest_outcomes() -> list[Outcome]:
    view = current_view()
    return [_outcome(view, receipt) for receipt in latest_receipts(view.store, _RECEIPTS_SHOWN)]


def _outcome(view: View, receipt: Receipt) -> Outcome:
    if receipt.outcome in ("queued", "refused"):
        return Outcome(receipt, receipt.outcome, receipt.why)
    if worst := next(iter(deliveries_for(view, receipt.asked)), None):
        return Outcome(receipt, worst.state, worst.why)
    return Outcome(receipt, "done", "")
