from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, model_validator

from service.config.fields import (
    Folded,
    Listed,
    Section,
    Weight,
    one_of,
)
from service.config.source_names import SourceNames
from service.config.sources import SourceSettings
from service.config.word_list import WordList
from service.editorial.keywords import Keywords
from service.editorial.lexicon import CATEGORIES

Category = Annotated[str, AfterValidator(one_of(CATEGORIES))]


def _all_categories(value: Any) -> Any:
    return CATEGORIES if str(value).lower() in ("all", "['all']") else value


def _terms(terms: tuple[str, ...]) -> tuple[str, ...]:
    Keywords.of(terms, ())
    return terms


Terms = Annotated[tuple[str, ...], Listed, AfterValidator(_terms)]


class FilterSettings(Section):
    """Which events a channel or a digest wants."""

    sources: Annotated[tuple[str, ...] | None, Listed] = None
    categories: Annotated[
        tuple[Category, ...] | None,
        Listed,
        BeforeValidator(_all_categories),
    ] = None
    category_weights: dict[Category, Weight] = {}  # noqa: RUF012 (pydantic copies defaults)
    prefer: Annotated[Literal["news", "popular"], Folded] = "news"
    include: Terms = ()
    exclude: Terms = ()
    keyword_file: str = ""

    @model_validator(mode="after")
    def _read_keywords(self) -> Self:
        self.keywords  # noqa: B018 (read now, so that a bad file stops the start)
        return self

    @cached_property
    def keyword_list(self) -> WordList:
        return WordList.read("keyword_file", self.keyword_file, self.include, self.exclude)

    @cached_property
    def keywords(self) -> Keywords:
        return self.keyword_list.keywords

    def resolve_groups(self, names: SourceNames) -> None:
        """`sources` stays as it was written, so a changed group does not change this entry."""
        vars(self)["members"] = names.sources(self.sources)

    @cached_property
    def members(self) -> Mapping[str, SourceSettings]:
        """The sources that it reads, by name, once the groups are resolved."""
        return {}

    def reads(self, source: str) -> bool:
        return self.sources is None or source in (self.members or self.sources)
