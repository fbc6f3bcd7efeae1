from typing import Annotated, Any, Literal, Self

from pydantic import model_validator

from service.config._fields import (
    NO_SECRET,
    BaseUrl,
    Folded,
    Pause,
    Positive,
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


class ModelSettings(Section):
    kind: Annotated[Literal["ollama", "openai"], Folded] = "ollama"
    name: str
    tier: Annotated[Literal["light", "heavy", "both"], Folded] = "both"
    url: BaseUrl | None = None
    api_key: Secret = NO_SECRET
    proxy: Proxy = None
    timeout_seconds: Seconds = 90
    context_tokens: Positive = 8192
    response_format: Annotated[Literal["json_object", "json_schema", "none"], Folded] = (
        "json_object"
    )
    extra_body: dict[str, Any] = {}  # noqa: RUF012 (pydantic copies defaults)

    @model_validator(mode="after")
    def _require_address(self) -> Self:
        if self.kind == "openai" and not self.url:
            raise ValueError("set `url` to the host's address, which usually ends in /v1")
        return self
