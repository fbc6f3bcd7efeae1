from typing import Annotated, Any, Self

from pydantic import AfterValidator, model_validator

from scrapers._registry import SCRAPERS
from scrapers._scraper import Scraper
from service.config._fields import (
    NO_SECRET,
    Name,
    Positive,
    Proxy,
    Seconds,
    Secret,
    Section,
    Url,
    one_of,
)


class FetchSettings(Section):
    proxy: Proxy = None
    timeout_seconds: Seconds = 15


class SourceSettings(Section):
    name: Name
    kind: Annotated[str, AfterValidator(one_of(SCRAPERS))]
    label: str = ""
    url: Url | None = None
    top: Positive = 10
    cookie: Secret = NO_SECRET
    proxy: Proxy = None
    """Left out, `fetch.proxy` applies; "" goes direct."""

    @model_validator(mode="before")
    @classmethod
    def _name_after_kind(cls, values: Any) -> Any:
        if isinstance(values, dict) and "kind" in values:
            return {"name": str(values["kind"]).lower(), **values}
        return values

    @model_validator(mode="after")
    def _require_address(self) -> Self:
        if not (self.url or self.scraper.routes):
            raise ValueError(f"set `url`: a {self.kind} source has no address of its own")
        return self

    @property
    def scraper(self) -> Scraper:
        return SCRAPERS[self.kind]

    def label_in(self, language: str) -> str:
        site = self.scraper.labels.get(language) if self.name == self.kind else None
        return self.label or site or self.name


DEFAULT_SOURCES = (SourceSettings(name="weibo", kind="weibo"),)
