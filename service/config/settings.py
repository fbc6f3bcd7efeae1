import re
from collections import Counter
from collections.abc import Container, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from platformdirs import user_data_path
from pydantic import AfterValidator, Field, ValidationInfo, field_validator, model_validator

from prompts.wording import Wording
from service.common.reasons import Invalid
from service.config.alerts import AlertSettings
from service.config.channels import (
    ChannelSettings,
    TelegramSettings,
)
from service.config.digests import DigestSettings, FeedSettings
from service.config.fields import (
    NO_SECRET,
    Folded,
    KeyFault,
    Language,
    Listed,
    Positive,
    Seconds,
    Secret,
    Section,
    Zone,
    address,
    suggestion,
)
from service.config.lists import names_in
from service.config.models import ModelSettings, PromptSettings
from service.config.search import ArticleSettings, SearchSettings
from service.config.source_names import SourceNames
from service.config.sources import (
    DEFAULT_SOURCES,
    AggregatorSettings,
    FetchSettings,
    SourceSettings,
)
from service.editorial.lexicon import Lexicon

DAY_SECONDS = 86_400


def _store_url(url: str) -> str:
    if not url or (url.startswith(("sqlite:///", "unix:///")) and not url.endswith("/")):
        return url
    try:
        return _redis_url(address("redis", "rediss")(url))
    except (ValueError, TypeError):
        raise Invalid('write "redis://host:6379/0", or "sqlite:///" and a file path') from None


def _redis_url(url: str) -> str:
    from redis import ConnectionPool

    # The client would take a mistyped database for 0, and find a bad option only when used.
    if not re.fullmatch(r"(/\d*)?", urlsplit(url).path):
        raise ValueError
    ConnectionPool.from_url(url).make_connection()
    return url


class ServerSettings(Section):
    host: str = "127.0.0.1"
    port: Annotated[int, Field(ge=0, le=65535)] = 8080
    token: Secret = NO_SECRET


class StoreSettings(Section):
    url: Annotated[str, AfterValidator(_store_url)] = ""
    prefix: str = "hotbrief:"
    # At least as long as an item is remembered, so that a known item's event is still there.
    retention_days: Annotated[int, Field(ge=7, le=3000)] = 14

    @property
    def is_redis(self) -> bool:
        return bool(self.url) and not self.url.startswith("sqlite:")


class TimelineSettings(Section):
    record: bool = False
    folder: str = ""
    keep_days: Annotated[int, Field(ge=1, le=3000)] = 7

    @property
    def path(self) -> Path:
        return Path(self.folder or user_data_path("hotbrief") / "timeline").expanduser()


def _edits(edits: dict[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
    Lexicon(edits)
    return edits


_Edits = Annotated[dict[str, Annotated[tuple[str, ...], Listed]], AfterValidator(_edits)]


class Settings(Section):
    timezone: Zone = "Asia/Shanghai"
    language: Language = "zh"
    pass_seconds: Seconds = 150
    lease_seconds: Annotated[Positive, Field(le=DAY_SECONDS)] = 30
    log_format: Annotated[Literal["text", "json"], Folded] = "text"
    max_tokens_per_day: Positive = 1_000_000
    lexicon: _Edits = {}  # noqa: RUF012 (pydantic copies defaults)
    server: ServerSettings = ServerSettings()
    store: StoreSettings = StoreSettings()
    fetch: FetchSettings = FetchSettings()
    telegram: TelegramSettings = TelegramSettings()
    sources: tuple[SourceSettings, ...] = DEFAULT_SOURCES
    aggregators: tuple[AggregatorSettings, ...] = ()
    search: tuple[SearchSettings, ...] = (SearchSettings(),)
    articles: ArticleSettings = ArticleSettings()
    models: tuple[ModelSettings, ...] = ()
    prompts: PromptSettings = PromptSettings()
    channels: tuple[ChannelSettings, ...] = Field(default_factory=lambda: (ChannelSettings(),))
    digests: tuple[DigestSettings, ...] = ()
    feeds: FeedSettings = FeedSettings()
    alerts: AlertSettings = AlertSettings()
    timeline: TimelineSettings = TimelineSettings()

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    @property
    def retention_seconds(self) -> int:
        return self.store.retention_days * DAY_SECONDS

    @property
    def source_names(self) -> SourceNames:
        return SourceNames(self.sources)

    def wording(self, language: str | None = None) -> Wording:
        style = self.prompts.model_dump(include={"tone", "emphasis"}, exclude_defaults=True)
        return Wording(language or self.language, style, self.prompts.own)

    def channels_of(self, digest: DigestSettings) -> tuple[str, ...]:
        usual = (channel.name for channel in self.channels if not channel.watch_only)
        return tuple(usual if digest.channels is None else digest.channels)

    def source_label(self, name: str, language: str) -> str:
        return next((s.label_in(language) for s in self.sources if s.name == name), name)

    @field_validator("channels", "digests", mode="before")
    @classmethod
    def _keep_names_whole(cls, entries: Any, info: ValidationInfo) -> Any:
        if not isinstance(entries, list):
            return entries
        known: dict[str, Container[str]] = {
            "sources": SourceNames(info.data.get("sources", ())),
            "channels": {channel.name for channel in info.data.get("channels", ())},
        }
        return [_with_names(entry, known) for entry in entries]

    @model_validator(mode="after")
    def _require_distinct_names(self) -> Self:
        for key in ("sources", "channels", "digests"):
            for name, count in Counter(entry.name for entry in getattr(self, key)).items():
                if count > 1:
                    raise KeyFault(
                        key,
                        "{count} are named `{name}`; give each its own `name`",
                        count=count,
                        name=name,
                    )
        return self

    @model_validator(mode="after")
    def _require_instances(self) -> Self:
        reachable = {"http", "https", *(instance.kind for instance in self.aggregators)}
        for index, source in enumerate(self.sources):
            schemes = [route.url.partition(":")[0] for route in source.routes]
            if not reachable.intersection(schemes):
                template = (
                    "no instance is set for it;"
                    ' add an [[aggregators]] entry with kind = "{kind}" and its `url`'
                )
                raise KeyFault(f"sources[{index}].url", template, kind=schemes[0])
        return self

    @model_validator(mode="after")
    def _resolve_groups(self) -> Self:
        names = self.source_names
        named = {f"channels[{n}]": channel.sources for n, channel in enumerate(self.channels)}
        for index, digest in enumerate(self.digests):
            named[f"digests[{index}]"] = digest.sources
            for place, section in enumerate(digest.sections):
                named[f"digests[{index}].sections[{place}]"] = section.sources
        for owner, sources in named.items():
            if complaint := names.complaint(sources or ()):
                raise KeyFault(f"{owner}.sources", "{cause}", cause=complaint)
        for entry in (*self.channels, *self.digests):
            entry.resolve_groups(names)
        return self

    @model_validator(mode="after")
    def _check_channels(self) -> Self:
        if not self.channels:
            raise KeyFault("channels", "add a [[channels]] entry, or leave the key out")
        names = [channel.name for channel in self.channels]
        for index, digest in enumerate(self.digests):
            for name in sorted(set(digest.channels or ()) - set(names)):
                key, hint = f"digests[{index}].channels", suggestion(name, names)
                raise KeyFault(key, "no channel is named `{name}`; {hint}", name=name, hint=hint)
        needs_bot = self.alerts.chat or any(c.kind == "telegram" for c in self.channels)
        if needs_bot and not self.telegram.token:
            raise KeyFault("telegram.token", "set it, or HOTBRIEF_TELEGRAM__TOKEN, to use a chat")
        return self

    @model_validator(mode="after")
    def _keep_the_token_out_of_addresses(self) -> Self:
        if self.feeds.key and self.feeds.key == self.server.token:
            raise KeyFault("feeds.key", "it travels in addresses, so it must not be `server.token`")
        return self


def _with_names(entry: Any, known: Mapping[str, Container[str]]) -> Any:
    if not isinstance(entry, dict):
        return entry
    if isinstance(sections := entry.get("sections"), list):
        entry = entry | {"sections": [_with_names(section, known) for section in sections]}
    return entry | {
        key: names_in(entry[key], names)
        for key, names in known.items()
        if isinstance(entry.get(key), str)
    }
