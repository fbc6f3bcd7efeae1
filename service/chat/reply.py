from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from channels.message import Button, Message
from scrapers.text import one_line
from service.common.reasons import Text, explained, joined, worded
from service.context.view import View
from service.stages.alert.routes import without_commands
from service.store.protocol import Write

_LINE_LENGTH = 160


@dataclass(frozen=True)
class Reply:
    message: Message
    buttons: tuple[Button, ...] = ()
    writes: Sequence[Write] = ()
    """What it reports as done. They are committed before it is sent."""


def saying(view: View, headline: Text, *lines: Text) -> Message:
    language = view.settings.language
    summary = "\n".join(worded(line, language) for line in lines).strip()
    return Message(headline=worded(headline, language), summary=summary, language=language)


def quoted(view: View, text: Text) -> str:
    """Words that may come from outside: one short line, with no arithmetic and nothing to tap."""
    told = explained(text, view.settings.language)
    plain = worded(joined((told.sentence, told.next_step)), view.settings.language)
    return without_commands(one_line(view.services.redact(plain), _LINE_LENGTH))


def local(view: View, moment: float) -> str:
    return f"{datetime.fromtimestamp(moment, view.settings.zone):%m-%d %H:%M}"
