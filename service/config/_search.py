from typing import Annotated, Literal, Self

from pydantic import model_validator

from service.config._fields import (
    NO_SECRET,
    BaseUrl,
    Count,
    Folded,
    Pause,
    Proxy,
    Seconds,
    Secret,
    Section,
)


class SearchSettings(Section):
    kind: Annotated[Literal["duckduckgo", "searxng", "tavily"], Folded] = "duckduckgo"
    url: BaseUrl | None = None
    api_key: Secret = NO_SECRET
    proxy: Proxy = None
    timeout_seconds: Seconds = 10
    seconds_between_queries: Pause | None = None

    @model_validator(mode="after")
    def _require_access(self) -> Self:
        if self.kind == "searxng" and not self.url:
            raise ValueError("set `url` to the address of your SearXNG")
        if self.kind == "tavily" and not self.api_key:
            raise ValueError("set `api_key` to your Tavily key")
        return self


class ArticleSettings(Section):
    max_per_pass: Count = 10
