"""What each typed command and each button does."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, replace

from service.chat.reply import Reply, local, saying
from service.chat.status import status
from service.chat.why import why
from service.common.reasons import N_, Reason, reason_of
from service.context.view import View
from service.operator.actions import OperatorAction, submit
from service.operator.corrections import CorrectionError
from service.stages.alert.drafts import button_for, draft_buttons, draft_name, pressed
from service.store.digests import Edition, Stage
from service.store.pause import pause_in, switching

_COMMAND = re.compile(r"/([A-Za-z]\w*)(?:@(\w+))?(.*)", re.ASCII | re.DOTALL)
_HELP = (
    Reason("help", "hotbrief knows these commands:"),
    Reason("help", "/status – how it is doing"),
    Reason("help", "/why TEXT – why a story was posted, or was not"),
    Reason("help", "/pause – send readers nothing"),
    Reason("help", "/resume – go on"),
)


@dataclass(frozen=True)
class Command:
    name: str
    bot: str
    """Whom it is meant for, if it says."""
    text: str


def command_in(text: str) -> Command | None:
    """A Chinese keyboard may give a full-width slash, and no space."""
    found = _COMMAND.fullmatch(unicodedata.normalize("NFKC", text).strip())
    return Command(found[1].lower(), (found[2] or "").lower(), found[3].strip()) if found else None


def obey(view: View, command: Command) -> Reply:
    match command.name:
        case "status":
            return status(view)
        case "why":
            return why(view, command.text)
        case "pause":
            return _pause(view)
        case "resume":
            return _resume(view)
    return Reply(saying(view, *_HELP))


def too_old(view: View, command: Command, sent_at: float) -> Reply | None:
    """An old question is not worth an answer, but no one may believe an order obeyed."""
    if command.name not in ("pause", "resume"):
        return None
    template = (
        "Your /{name} of {at} came too late, so nothing was changed. Send it again if need be."
    )
    return Reply(saying(view, Reason("old", template, name=command.name, at=local(view, sent_at))))


def press(view: View, data: str, start_pass: Callable[[], None]) -> Reply:
    verb, edition, version = pressed(view, data)
    if not edition:
        return Reply(saying(view, Reason("gone", "That draft no longer exists.")))
    is_draft = edition.stage == Stage.DRAFT
    if verb == "read" and edition.message:
        return Reply(edition.message, (button_for(view, "approve", edition),) * is_draft)
    if edition.stage == Stage.RELEASED:
        return _about(view, edition, N_("The digest {draft} is already approved."))
    if not (is_draft and version == edition.version):
        template = N_("The digest {draft} has been rebuilt since, so it was not approved.")
        return replace(_about(view, edition, template), buttons=draft_buttons(view))
    if pause_in(view.store).is_on:  # `submit` would say so only if no pass is running
        template = N_("Posting is paused. Send /resume, and then approve {draft} again.")
        return _about(view, edition, template)
    try:
        submit(view.services, OperatorAction(action="approve", event=edition.id, version=version))
    except CorrectionError as error:
        return Reply(saying(view, reason_of(error)))
    start_pass()
    return _about(view, edition, N_("✅ The digest {draft} is approved, and will be sent."))


def _about(view: View, edition: Edition, template: str) -> Reply:
    return Reply(saying(view, Reason("draft", template, draft=draft_name(edition))))


def _pause(view: View) -> Reply:
    if not (writes := switching(view.store, True, view.now)):
        template = "⏸ Paused since {at}. Send /resume to go on."
        since = local(view, pause_in(view.store).since)
        return Reply(saying(view, Reason("paused", template, at=since)))
    headline = Reason("paused", "⏸ Paused. Readers get nothing until you send /resume.")
    detail = Reason("paused", "Sources are still read. News waits, and expires when it is too old.")
    return Reply(saying(view, headline, detail), writes=writes)


def _resume(view: View) -> Reply:
    if not (writes := switching(view.store, False, view.now)):
        return Reply(saying(view, Reason("unpaused", "Posting is not paused.")))
    template = "▶️ Resumed. From the next pass, what is still news goes out within the usual limits."
    return Reply(saying(view, Reason("resumed", template)), writes=writes)
