"""The digests that await approval, and their buttons in the alert chat."""

from channels.message import Button
from scrapers.text import one_line
from service.common.reasons import Reason, worded
from service.context.view import View
from service.store.digests import EDITION_INDEX, EDITIONS, Edition, Stage, unreleased
from service.store.table import fingerprint

_DRAFTS_SHOWN = 5
_NAME_LENGTH = 24
_VERB_TEMPLATES = {"approve": "✅ Approve {draft}", "read": "📖 Read {draft}"}


def waiting_drafts(view: View) -> list[Edition]:
    names = [digest.name for digest in view.settings.digests if digest.needs_approval]
    return [e for e in unreleased(view.store, names) if e.stage == Stage.DRAFT][:_DRAFTS_SHOWN]


def draft_buttons(view: View) -> tuple[Button, ...]:
    """Only under `serve`: Telegram forgets a press long before cron starts the next pass."""
    if view.services.is_one_off or not view.settings.alerts.commands:
        return ()
    return tuple(
        button_for(view, verb, draft) for draft in waiting_drafts(view) for verb in _VERB_TEMPLATES
    )


def button_for(view: View, verb: str, draft: Edition) -> Button:
    """Its data names the draft and its very text, in under 64 bytes however long the name."""
    label = Reason(verb, _VERB_TEMPLATES[verb], draft=draft_name(draft))
    data = f"{verb}:{fingerprint(draft.id)}:{draft.version}"
    return Button(worded(label, view.settings.language), data)


def pressed(view: View, data: str) -> tuple[str, Edition | None, str]:
    """A button's verb, its edition as it is now, and the version that it was made for."""
    verb, key, version = [*data.split(":"), "", ""][:3]
    ids = {fingerprint(member): member for member, _ in view.store.members(EDITION_INDEX)}
    is_known = key in ids and verb in _VERB_TEMPLATES
    return verb, EDITIONS.get(view.store, ids[key]) if is_known else None, version


def draft_name(draft: Edition) -> str:
    return f"{one_line(draft.name, _NAME_LENGTH)} {draft.date[5:]}"
