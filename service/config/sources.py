import codecs
import re
from dataclasses import replace
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from scrapers.aggregators.addresses import SCHEMES
from scrapers.page import MAX_ENTRIES
from scrapers.private import load_scraper
from scrapers.registry import KINDS, SCRAPERS
from scrapers.response import MEGABYTE
from scrapers.scraper import Route, Scraper
from scrapers.selectors import Selectors
from service.common.reasons import Invalid, phrase
from service.config.fields import (
    NO_SECRET,
    BaseUrl,
    Folded,
    KeyFault,
    Name,
    Positive,
    Proxy,
    Seconds,
    Secret,
    Section,
    Weight,
    Zone,
    address,
    suggestion,
)
from service.config.groups import Groups
from service.editorial.classifier import SITES

_GENERAL_NEWS = ("weibo", "baidu", "toutiao", "zhihu", "douyin", "thepaper", "bilibili", "tieba")
# Most of what these list is pastime, not news.
_WEIGHTS = {"bilibili": 0.6, "douyin": 0.6, "tieba": 0.6}
_MEGABYTES = 32
_MINIFLUX_MEGABYTES = 10  # it is asked for smaller pages instead
_ONLY_FOR = {"selectors": "page", "api_key": "miniflux", "mark_read": "miniflux"}
_NEEDS = {"page": "selectors", "miniflux": "api_key"}


def _selector(selector: str) -> str:
    import soupsieve

    try:
        soupsieve.compile(selector)
    except (soupsieve.SelectorSyntaxError, NotImplementedError):
        raise Invalid("`{selector}` is not a CSS selector of elements", selector=selector) from None
    return selector


def _encoding(name: str) -> str:
    try:
        return codecs.lookup(name).name
    except LookupError:
        raise Invalid("`{name}` is not an encoding; write one such as gbk", name=name) from None


def _header(value: str) -> str:
    if not (value.isascii() and value.isprintable()):
        raise Invalid("write it on one line, in ASCII")
    return value.strip()


_Selector = Annotated[str, AfterValidator(_selector)]


class FetchSettings(Section):
    proxy: Proxy = None
    timeout_seconds: Seconds = 15
    parse_seconds: Seconds = 10


class AggregatorSettings(Section):
    kind: Annotated[Literal["newsnow", "dailyhot", "rsshub"], Folded]
    url: BaseUrl
    access_key: Secret = NO_SECRET
    proxy: Proxy = None
    """Left out, `fetch.proxy` applies; "" goes direct."""


class SelectorSettings(Section):
    item: _Selector
    title: _Selector = ""
    link: _Selector = ""
    description: _Selector = ""
    heat: _Selector = ""
    date: _Selector = ""


class SourceSettings(Section):
    name: Name
    kind: Annotated[str, Folded]
    label: str = ""
    group: Groups = ()
    url: Annotated[str, AfterValidator(address("http", "https", *SCHEMES))] | None = None
    board: Annotated[str, Folded] = ""
    top: Positive | None = None
    weight: Weight | None = None
    ranked: bool | None = None
    cookie: Secret = NO_SECRET
    user_agent: Annotated[str, AfterValidator(_header)] = ""
    proxy: Proxy = None
    """Left out, `fetch.proxy` applies; "" goes direct."""
    min_interval_seconds: Annotated[float, Field(ge=0, le=5 * 86_400)] = 0
    max_entries: Positive = MAX_ENTRIES
    max_megabytes: Annotated[float, Field(gt=0, le=1000)] | None = None
    max_age_hours: Annotated[float, Field(gt=0)] | None = None
    timezone: Zone | None = None
    encoding: Annotated[str, AfterValidator(_encoding)] = ""
    selectors: SelectorSettings | None = None
    api_key: Secret = NO_SECRET
    mark_read: bool = False
    module: str = ""

    @model_validator(mode="before")
    @classmethod
    def _name_after_kind(cls, values: Any) -> Any:
        if isinstance(values, dict) and "kind" in values:
            return {"name": str(values["kind"]).lower(), **values}
        return values

    @model_validator(mode="after")
    def _match_keys_to_kind(self) -> Self:
        if self.kind not in KINDS and not self.module:
            raise KeyFault(
                "kind",
                "`{kind}` is not known; {hint}",
                kind=self.kind,
                hint=suggestion(self.kind, KINDS),
            )
        for key, kind in _ONLY_FOR.items():
            if getattr(self, key) and self.kind != kind:
                raise KeyFault(key, "only a {kind} source takes it; remove it", kind=kind)
        if self.kind in _NEEDS and not getattr(self, _NEEDS[self.kind]):
            raise Invalid(
                "set `{key}`: a {kind} source needs it", key=_NEEDS[self.kind], kind=self.kind
            )
        if not (self.url or self.scraper.routes):
            raise Invalid("set `url`: a {kind} source has no address of its own", kind=self.kind)
        if self.board and self.board not in self.boards:
            hint = suggestion(self.board, self.boards) if self.boards else phrase("remove it")
            raise KeyFault(
                "board",
                "{kind} has no board `{board}`; {hint}",
                kind=self.kind,
                board=self.board,
                hint=hint,
            )
        return self

    @cached_property
    def scraper(self) -> Scraper:
        if self.module:
            scraper = load_scraper(self.module)
        elif self.selectors:
            scraper = Scraper(parse=Selectors(**dict(self.selectors)).parse, subscription=True)
        else:
            scraper = SCRAPERS[self.kind]
        return replace(scraper, subscription=False) if self.ranked else scraper

    @property
    def boards(self) -> list[str]:
        return list(dict.fromkeys(route.board for route in self.scraper.routes if route.board))

    @property
    def routes(self) -> list[Route]:
        routes = self.scraper.routes
        board = self.board or (routes[0].board if routes else "")
        own = [route for route in routes if route.board == board]
        if not self.url:
            return own
        if not own:
            return [Route("url", self.url, board=board)]
        # Asked as the first route is, but no other address is visited.
        return [replace(own[0], name="url", url=self.url, cookies_from="")]

    @property
    def max_bytes(self) -> int:
        usual = _MINIFLUX_MEGABYTES if self.kind == "miniflux" else _MEGABYTES
        return int((self.max_megabytes or usual) * MEGABYTE)

    @property
    def site(self) -> str:
        """Two boards of one site are not independent of each other."""
        return self.name if self.url else self.kind

    @cached_property
    def platform(self) -> str:
        """The site whose habits the classifier knows, also behind an aggregator; or ""."""
        words = re.findall("[a-z]+", f"{self.kind} {self.url or ''} {self.name}".lower())
        return next((word for word in words if word in SITES), "")

    @property
    def weighs(self) -> float:
        return _WEIGHTS.get(self.kind, 1) if self.weight is None else self.weight

    def label_in(self, language: str) -> str:
        site = self.scraper.labels.get(language) if self.name == self.kind else None
        return self.label or site or self.name


DEFAULT_SOURCES = tuple(SourceSettings(name=kind, kind=kind) for kind in _GENERAL_NEWS)
