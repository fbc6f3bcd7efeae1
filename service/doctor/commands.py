"""Whether commands in the alert chat can reach hotbrief."""

from contextlib import suppress

from channels.channel import SendError
from channels.telegram_updates import peek
from service.chat.rivals import current_rival
from service.common.reasons import N_
from service.common.timing import Deadline
from service.context.wiring import Services, bot_api
from service.doctor.finding import Finding, failure
from service.store.lease import POLLING_KEY
from service.store.protocol import StoreError

_FIXES = {"": N_("check `telegram.api_url` and `telegram.proxy`")}


def check_commands(services: Services, _: Deadline) -> Finding:
    telegram = services.settings.telegram
    with suppress(StoreError):  # it has a check of its own
        # A poll of ours would end that of `serve`, and so be the very conflict.
        if services.store.values([POLLING_KEY]) != [None]:
            rival = current_rival(services.store)
            return failure(rival, _FIXES) if rival else Finding("ok", N_("`serve` is listening"))
    try:
        peek(bot_api(telegram))
    except SendError as error:
        return failure(error, _FIXES, telegram.proxy or telegram.api_url)
    return Finding("ok", N_("no other program takes them; buttons need `serve`"))
