import re
from functools import cached_property
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, SecretStr, model_validator

from channels.keys import key_of
from service.common.reasons import Invalid
from service.config.destinations import DestinationSettings
from service.config.fields import (
    NO_SECRET,
    BaseUrl,
    Count,
    Folded,
    KeyFault,
    Language,
    Name,
    Pause,
    Proxy,
    Seconds,
    Secret,
    Section,
)
from service.config.filter import FilterSettings, Terms
from service.config.word_list import WordList
from service.editorial.keywords import Keywords
from service.editorial.quiet_hours import QuietHours
from service.editorial.terms import Group


def _bot_token(token: SecretStr) -> SecretStr:
    if not re.fullmatch(r"(\d+:[\w-]+)?", token.get_secret_value()):
        raise Invalid("paste the token as @BotFather gave it: digits, a colon, then letters")
    return token


def _quiet_hours(text: str) -> str:
    QuietHours.parse(text)
    return text


class TelegramSettings(Section):
    token: Annotated[Secret, AfterValidator(_bot_token)] = NO_SECRET
    api_url: BaseUrl = "https://api.telegram.org"
    proxy: Proxy = None
    seconds_between_posts: Pause = 3
    settle_seconds: Pause = 10
    resend_unknown: bool = False
    # Telegram may sit out a flood wait of up to 8 s before it answers.
    timeout_seconds: Seconds = 20


class ChannelSettings(FilterSettings, DestinationSettings):
    name: Name = "main"
    language: Language | None = None
    interests: str = ""
    min_score: Annotated[float, Field(ge=0)] | None = None
    max_per_pass: Count = 5
    max_per_day: Count = 40
    max_first_pass: Count = 3
    max_age_hours: Annotated[float, Field(gt=0)] = 12
    quiet_hours: Annotated[str, AfterValidator(_quiet_hours)] = ""
    climb_notices: bool = False
    without_evidence: Annotated[Literal["post", "skip"], Folded] = "post"
    batch: bool = False
    watch: Terms = ()
    watch_file: str = ""
    watch_only: bool = False

    @model_validator(mode="after")
    def _require_watched_words(self) -> Self:
        if self.watch_file and not self.watches.groups:
            raise KeyFault(
                "watch_file", "{path} has no words to watch; add some", path=self.watch_file
            )
        if self.watch_only and not self.watches.groups:
            raise KeyFault("watch_only", "it would send nothing; set `watch` or `watch_file`")
        return self

    @cached_property
    def watch_list(self) -> WordList:
        return WordList.read("watch_file", self.watch_file, self.watch, self.exclude)

    @property
    def watches(self) -> Keywords:
        return self.watch_list.keywords

    @cached_property
    def watch_groups(self) -> dict[str, tuple[int, Group]]:
        """By name, each with its place."""
        return {group.name: (place, group) for place, group in enumerate(self.watches.groups)}

    @cached_property
    def watch_mark(self) -> str:
        """Changes with the words; "" if there are none."""
        words = (self.name, self.watch_list.text, *self.watch, "", *self.exclude)
        return key_of(*words) if self.watches.groups else ""

    @cached_property
    def quiet(self) -> QuietHours:
        return QuietHours.parse(self.quiet_hours)
