from functools import cached_property, lru_cache
from pathlib import Path
from sys import intern
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, model_validator

from service.config.fields import (
    Folded,
    KeyFault,
    Listed,
    Section,
    Weight,
    one_of,
)
from service.editorial.keyword_file import read_lines, read_text
from service.editorial.keywords import Keywords
from service.editorial.lexicon import CATEGORIES

Category = Annotated[str, AfterValidator(one_of(CATEGORIES))]


def _all_categories(value: Any) -> Any:
    return CATEGORIES if str(value).lower() in ("all", "['all']") else value


def _terms(terms: tuple[str, ...]) -> tuple[str, ...]:
    Keywords.of(terms, ())
    return terms


@lru_cache(64)
def _keywords(file_text: str, include: tuple[str, ...], exclude: tuple[str, ...]) -> Keywords:
    """Channels with the same words share one index of them."""
    return Keywords.parse(file_text) | Keywords.of(include, exclude)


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
        try:
            self.keywords  # noqa: B018 (read now, so that a bad file stops the start)
        except ValueError as error:
            raise KeyFault("keyword_file", str(error)) from None
        return self

    @cached_property
    def keywords(self) -> Keywords:
        text = self._keyword_text
        try:
            return _keywords(text, self.include, self.exclude)
        except ValueError as error:
            raise ValueError(f"{self.keyword_file}: {error}") from None

    @property
    def file_doubts(self) -> list[str]:
        path, file = self.keyword_file, read_lines(self._keyword_text)
        if path and not (file.groups or file.exclusions):
            return [f"{path} has no words, so it filters nothing; add some, or drop `keyword_file`"]
        return [f"{path}: line {number}: {doubt}" for number, doubt in file.doubts.items()]

    @cached_property
    def _keyword_text(self) -> str:
        # Interned, so that the channels of one file keep one copy.
        return intern(read_text(Path(self.keyword_file).expanduser())) if self.keyword_file else ""

    def reads(self, source: str) -> bool:
        return self.sources is None or source in self.sources
