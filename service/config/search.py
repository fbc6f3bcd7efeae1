import re
from contextlib import suppress
from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import Annotated, Literal, Self

from pydantic import PlainValidator, model_validator

from service.common.reasons import Invalid
from service.config.fields import (
    NO_SECRET,
    BaseUrl,
    Count,
    Folded,
    Listed,
    Pause,
    Proxy,
    Seconds,
    Secret,
    Section,
)


class SearchSettings(Section):
    kind: Annotated[Literal["duckduckgo", "searxng", "tavily", "bocha", "zhipu"], Folded] = (
        "duckduckgo"
    )
    url: BaseUrl | None = None
    api_key: Secret = NO_SECRET
    proxy: Proxy = None
    timeout_seconds: Seconds = 10
    seconds_between_queries: Pause | None = None

    @model_validator(mode="after")
    def _require_access(self) -> Self:
        if self.kind == "searxng" and not self.url:
            raise Invalid("set `url` to the address of your SearXNG")
        if self.kind in ("tavily", "bocha", "zhipu") and not self.api_key:
            raise Invalid("set `api_key` to your {engine} key", engine=self.kind.title())
        return self


def _network_or_name(entry: object) -> IPv4Network | IPv6Network | str:
    text = str(entry).lower()
    with suppress(ValueError):
        return ip_network(text, strict=False)
    if not re.fullmatch(r"([\w-]+\.)*[a-z][\w-]*", text, re.ASCII):
        raise Invalid('write an address, a network such as "10.0.0.0/8", or a host\'s name')
    return text


_Place = Annotated[IPv4Network | IPv6Network | str, PlainValidator(_network_or_name)]


class ArticleSettings(Section):
    max_per_pass: Count = 10
    timeout_seconds: Seconds = 6
    proxy: Proxy = None
    allow_private: Annotated[tuple[_Place, ...], Listed] = ()
