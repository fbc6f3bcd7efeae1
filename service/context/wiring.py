"""The one place where settings become clients."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TextIO, TypeVar

from platformdirs import user_data_path

from channels.channel import Channel
from channels.email import Email
from channels.group_bot import GroupBot
from channels.group_bots import BOTS
from channels.poster import Poster
from channels.terminal import Terminal
from channels.webhook import Webhook
from scrapers.fetcher import Fetcher
from service.common.reasons import Reason
from service.common.timing import Clock, wall_clock
from service.config.alerts import AlertSettings
from service.config.channels import ChannelSettings, TelegramSettings
from service.config.destinations import DestinationSettings
from service.config.secrets import Redactor
from service.config.settings import Settings
from service.context.discretion import Discretion
from service.editorial.lexicon import Lexicon
from service.events.title_index import TitleIndex
from service.search.chain import Engine, engine_for
from service.store.protocol import Backend, Store
from service.store.salvage import Salvager
from service.store.sqlite import SqliteStore
from service.store.table import fingerprint

if TYPE_CHECKING:
    from channels.bot_api import BotApi
    from channels.telegram import Telegram

_Poster = TypeVar("_Poster", bound=Poster)


@dataclass(frozen=True, kw_only=True)
class Services:
    settings: Settings
    clock: Clock
    store: Store
    redact: Redactor
    fetcher: Fetcher
    lexicon: Lexicon
    engines: Sequence[Engine]
    channels: Mapping[str, Channel]
    alert_channel: "Telegram | None"
    outage_file: Path
    """Counts failed passes while the store cannot."""
    is_one_off: bool = False
    """The process ends with its pass, so its memory counts nothing."""
    titles: TitleIndex = field(default_factory=TitleIndex)
    bad_edit: Reason | None = None
    """Why the files on disk are not what `settings` came from."""
    needs_restart: Reason | None = None
    """Names the edited settings that keep their old values."""

    @property
    def unapplied(self) -> list[Reason]:
        return [reason for reason in (self.bad_edit, self.needs_restart) if reason]

    @cached_property
    def discreet(self) -> Discretion:
        return Discretion(self.settings)


def wire(
    settings: Settings, terminal: TextIO, clock: Clock = wall_clock, store: Store | None = None
) -> Services:
    """Connects to nothing yet, so a service can start while its store is down."""
    store_id = fingerprint(settings.store.url, settings.store.prefix)
    return Services(
        settings=settings,
        clock=clock,
        store=store or open_store(settings, clock),
        redact=Redactor(settings),
        fetcher=Fetcher(settings.fetch.timeout_seconds),
        lexicon=Lexicon(settings.lexicon),
        engines=[engine_for(search) for search in settings.search],
        channels={c.name: _channel(settings, c, terminal, clock) for c in settings.channels},
        alert_channel=_telegram(settings, settings.alerts.chat) if settings.alerts.chat else None,
        outage_file=user_data_path("hotbrief") / f"outage-{store_id}.json",
    )


def rewire(old: Services, settings: Settings, terminal: TextIO) -> Services:
    """For other settings of the same store. It keeps what the old clients have learned."""
    new = wire(settings, terminal, old.clock, old.store)
    engines = list(zip(old.settings.search, old.engines, strict=True))
    return replace(
        new,
        titles=old.titles,
        fetcher=old.fetcher if settings.fetch == old.settings.fetch else new.fetcher,
        lexicon=old.lexicon if settings.lexicon == old.settings.lexicon else new.lexicon,
        engines=[
            next((paced for known, paced in engines if known == search), engine)
            for search, engine in zip(settings.search, new.engines, strict=True)
        ],
    )


def open_store(settings: Settings, clock: Clock) -> Store:
    return Salvager(backend_of(settings, clock))


def backend_of(settings: Settings, clock: Clock) -> Backend:
    url, prefix = settings.store.url, settings.store.prefix
    if settings.store.is_redis:
        from service.store.redis import RedisStore

        return RedisStore(url, prefix)
    # A trial with no channels must not use up the items of the real ones.
    usual = "hotbrief.db" if "channels" in settings.model_fields_set else "trial.db"
    path = url.removeprefix("sqlite:///") or user_data_path("hotbrief") / usual
    return SqliteStore(Path(path).expanduser(), prefix, clock)


def _channel(settings: Settings, to: ChannelSettings, terminal: TextIO, clock: Clock) -> Channel:
    match to.kind:
        case "terminal":
            return Terminal(terminal)
        case "telegram":
            return _telegram(settings, str(to.chat), to.topic, to.link_preview)
        case "email":
            return Email(
                host=to.host,
                port=to.smtp_port,
                security=to.smtp_security,
                username=to.username,
                password=to.password.get_secret_value(),
                sender=to.sender or to.username,
                to=to.to,
                timeout_seconds=to.timeout_seconds,
                seconds_between_posts=to.pace_seconds,
                clock=clock,
            )
        case "webhook":
            return _poster(Webhook, to, clock)
        case "feishu" | "wecom" | "dingtalk":
            return group_bot(to, clock)
        case "apprise":
            from channels.apprise import Apprise

            return Apprise(
                url=to.url.get_secret_value(),
                proxy=to.proxy,
                timeout_seconds=to.timeout_seconds,
                seconds_between_posts=to.pace_seconds,
                clock=clock,
            )


def group_bot(to: DestinationSettings, clock: Clock) -> GroupBot:
    return _poster(BOTS[to.kind], to, clock)


def _poster(kind: type[_Poster], to: DestinationSettings, clock: Clock) -> _Poster:
    return kind(
        url=to.url.get_secret_value(),
        secret=to.secret.get_secret_value(),
        proxy=to.proxy,
        timeout_seconds=to.timeout_seconds,
        seconds_between_posts=to.pace_seconds,
        clock=clock,
    )


def alert_bot(alerts: AlertSettings, clock: Clock, timeout_seconds: float) -> GroupBot:
    return BOTS[alerts.bot_kind](
        url=alerts.url.get_secret_value(),
        secret=alerts.secret.get_secret_value(),
        proxy=alerts.proxy,
        timeout_seconds=timeout_seconds,
        clock=clock,
    )


def bot_api(telegram: TelegramSettings) -> "BotApi":
    from channels.bot_api import BotApi

    return BotApi(
        token=telegram.token.get_secret_value(),
        api_url=telegram.api_url,
        proxy=telegram.proxy,
        timeout_seconds=telegram.timeout_seconds,
    )


def _telegram(
    settings: Settings, chat: str, topic: int | None = None, link_preview: bool = False
) -> "Telegram":
    from channels.telegram import Telegram

    return Telegram(
        api=bot_api(settings.telegram),
        chat=chat,
        topic=topic,
        link_preview=link_preview,
        probe_chat=settings.alerts.chat,
        seconds_between_posts=settings.telegram.seconds_between_posts,
    )
