"""The bot, the channels and the alert routes."""

import uuid
from collections.abc import Callable, Iterator
from functools import partial

from channels.channel import Channel, Moved, SendError
from channels.group_bots import BOTS
from channels.message import Message
from service.common.reasons import Text, phrase, reason_of
from service.common.timing import Deadline
from service.config.channels import ChannelSettings, TelegramSettings
from service.context.wiring import Services
from service.doctor.bot import bot_name, require_posting
from service.doctor.commands import check_commands
from service.doctor.finding import Check, Finding, failure
from service.stages.alert.routes import routes_of

_TEST = {
    "zh": ("hotbrief 测试消息", "这里可以收到消息。本条可以删除。"),
    "en": ("A test from hotbrief", "Messages arrive here. You can delete this one."),
}
_TELEGRAM_FIXES = {
    "rate_limited": "try again in a minute",
    "": "check `chat`, `telegram.api_url` and `telegram.proxy`",
}
_FIXES = {"": "check its address, its credentials and its `proxy`"}
_SENT = phrase("a test message was sent")
_UNTESTED = Finding(
    "untested", phrase("only a message can test it"), phrase("run `hotbrief doctor --send`")
)

_Attempt = Callable[[], Text]
"""Says what worked. Raises `SendError`."""


def destination_checks(services: Services, send: bool) -> Iterator[Check]:
    if (telegram := services.settings.telegram).token:
        yield _by_bot(
            "telegram", telegram, lambda: phrase("the bot is {name}", name=bot_name(telegram))
        )
    yield from _channel_checks(services, send)
    yield from _alert_checks(services, send)


def _channel_checks(services: Services, send: bool) -> Iterator[Check]:
    settings = services.settings
    for channel in settings.channels:
        subject, language = f"channel {channel.name}", channel.language or settings.language
        sending = partial(_send, services.channels[channel.name], language)
        if channel.kind == "telegram":
            asking = partial(_ask, settings.telegram, str(channel.chat), channel.topic)
            yield _by_bot(subject, settings.telegram, sending if send else asking)
        elif send:
            yield _by_other(subject, sending, _dialled(channel))
        elif channel.kind == "terminal":
            yield Check(
                subject, lambda _: Finding("ok", phrase("posts are printed, and sent nowhere"))
            )
        elif channel.kind in BOTS:
            yield Check(subject, partial(_reach, services.channels[channel.name], channel))
        else:
            yield Check(subject, lambda _: _UNTESTED)


def _reach(bot: Channel, settings: ChannelSettings, _: Deadline) -> Finding:
    try:
        bot.ping(is_thorough=False)
    except SendError as error:
        return failure(error, _FIXES, _dialled(settings))
    return Finding(
        "untested", phrase("its host answers; only a message can test the bot"), _UNTESTED.fix
    )


def _alert_checks(services: Services, send: bool) -> Iterator[Check]:
    settings, alerts = services.settings, services.settings.alerts

    def alert(route: str) -> Text:
        routes_of(services, is_paced=False)[route](*_TEST[settings.language])
        return _SENT

    if alerts.chat:
        asking = partial(_ask, settings.telegram, alerts.chat, None)
        yield _by_bot("alert chat", settings.telegram, partial(alert, "chat") if send else asking)
    if alerts.commands:
        yield Check("commands", partial(check_commands, services))
    if alerts.url and send:
        dialled = alerts.proxy or alerts.url.get_secret_value()
        yield _by_other("alert url", partial(alert, "url"), dialled)
    elif alerts.url:
        yield Check("alert url", lambda _: _UNTESTED)


def _dialled(channel: ChannelSettings) -> str:
    host = f"[{channel.host}]" if ":" in channel.host else channel.host
    return channel.proxy or channel.url.get_secret_value() or f"smtp://{host}"


def _ask(telegram: TelegramSettings, chat: str, topic: int | None) -> Text:
    require_posting(telegram, chat, topic)
    return phrase("the bot may post in {chat}", chat=chat)


def _send(channel: Channel, language: str) -> Text:
    headline, summary = _TEST[language]
    message = Message(id=str(uuid.uuid4()), headline=headline, summary=summary, language=language)
    for part in channel.render(message):
        channel.send(part)
    return _SENT


def _by_bot(subject: str, telegram: TelegramSettings, attempt: _Attempt) -> Check:
    dialled = telegram.proxy or telegram.api_url
    return Check(subject, partial(_try, attempt, _TELEGRAM_FIXES, dialled))


def _by_other(subject: str, attempt: _Attempt, dialled: str) -> Check:
    return Check(subject, partial(_try, attempt, _FIXES, dialled))


def _try(attempt: _Attempt, fixes: dict[str, str], dialled: str, _: Deadline) -> Finding:
    try:
        return Finding("ok", attempt())
    except Moved as move:  # a pass follows it
        return Finding(
            "warning", reason_of(move), phrase('set `chat` to "{place}"', place=move.place)
        )
    except SendError as error:
        return failure(error, fixes, dialled)
