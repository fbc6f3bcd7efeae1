from typing import Annotated, Any, Literal, Self

from pydantic import model_validator

from service.config._fields import (
    NO_SECRET,
    BaseUrl,
    Folded,
    Positive,
    Proxy,
    Seconds,
    Secret,
    Section,
)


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
