import re
from functools import cached_property
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, SecretStr

from service.config.destinations import DestinationSettings
from service.config.fields import (
    NO_SECRET,
    BaseUrl,
    Count,
    Folded,
    Language,
    Name,
    Pause,
    Proxy,
    Seconds,
    Secret,
    Section,
)
from service.config.filter import FilterSettings
from service.editorial.quiet_hours import QuietHours


def _bot_token(token: SecretStr) -> SecretStr:
    if not re.fullmatch(r"(\d+:[\w-]+)?", token.get_secret_value()):
        raise ValueError("paste the token as @BotFather gave it: digits, a colon, then letters")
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

    @cached_property
    def quiet(self) -> QuietHours:
        return QuietHours.parse(self.quiet_hours)
