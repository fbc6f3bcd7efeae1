import re
from datetime import time
from functools import cached_property
from os.path import expanduser
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from service.common.reasons import Invalid
from service.config.fields import (
    NO_SECRET,
    KeyFault,
    Language,
    Listed,
    Name,
    Positive,
    Secret,
    Section,
)
from service.config.filter import Category, FilterSettings, Terms
from service.editorial.keywords import Keywords


def _time_of_day(value: Any) -> str:
    text = value.strftime("%H:%M") if isinstance(value, time) else str(value)
    if not (match := re.fullmatch(r"([01]?\d|2[0-3])\s*[:：]\s*([0-5]\d)", text, re.ASCII)):
        raise Invalid('write a time of day, such as "08:30"')
    return f"{match[1]:0>2}:{match[2]}"


class SectionSettings(Section):
    title: Annotated[str, Field(min_length=1, max_length=60)]
    about: Annotated[str, Field(max_length=300)] = ""
    categories: Annotated[tuple[Category, ...], Listed] = ()
    include: Terms = ()
    sources: Annotated[tuple[str, ...], Listed] = ()

    @model_validator(mode="before")
    @classmethod
    def _take_a_bare_title(cls, values: Any) -> Any:
        return {"title": values} if isinstance(values, str) else values

    @cached_property
    def keywords(self) -> Keywords:
        return Keywords.of(self.include, ())


class DigestSettings(FilterSettings):
    name: Name = "daily"
    title: str = ""
    at: Annotated[str, BeforeValidator(_time_of_day)] = "08:30"
    window_hours: Annotated[float, Field(gt=0, le=7 * 24)] = 24
    language: Language | None = None
    sections: Annotated[tuple[SectionSettings, ...], Listed, Field(max_length=20)] = ()
    max_items: Annotated[int, Field(ge=1, le=200)] = 20
    channels: Annotated[tuple[str, ...] | None, Listed] = None
    needs_approval: bool = False
    interests: str = ""
    max_per_source: Positive | None = None
    overviews: bool = False
    overview_chars: Annotated[int, Field(ge=50, le=2000)] = 200
    folder: Annotated[str, AfterValidator(expanduser)] = ""
    keep_articles: bool = False

    @model_validator(mode="after")
    def _require_distinct_sections(self) -> Self:
        if len({section.title.lower() for section in self.sections}) < len(self.sections):
            raise KeyFault("sections", "give each its own title")
        return self

    @model_validator(mode="after")
    def _require_a_folder_for_articles(self) -> Self:
        if self.keep_articles and not self.folder:
            raise KeyFault("keep_articles", 'it needs a `folder`, such as folder = "reports"')
        return self


class FeedSettings(Section):
    key: Secret = NO_SECRET
    public: bool = False
