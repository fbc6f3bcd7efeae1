"""An event's category, by the user's words, the sites' labels, and then its titles.

The classifier reads Chinese titles, and lists of words the rest: see words/README.md.
"""

import re
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib.resources import files
from itertools import chain, repeat
from statistics import fmean
from typing import Any, NamedTuple

from service.common.reasons import Invalid
from service.common.titles import TITLES_CACHED, fold
from service.common.words import any_of
from service.editorial.classifier import CATEGORIES, rate, telling_words

__all__ = ["CATEGORIES", "Category", "Lexicon"]

_IGNORE = "ignore"
# Channels drop these by default, so calling serious news one of them is the costly mistake.
_LIGHT = ("sports", "entertainment")
# A tie goes to the earlier: the narrower beat, and serious before light.
_PRECEDENCE = ("safety", "science", "finance", "tech", "policy", "world", "society", *_LIGHT)
_WEAK, _STRONG, _GRAVE = 1, 2, 3
_LEAST_CHANCE = 0.25

# A run of letters, a number or one other character. Spaces and hyphens are skipped, except
# between Chinese characters, where they keep 停电 影响 from reading as 电影.
_TOKEN = re.compile(r"[a-zà-ɏа-џ]+|\d+|[^\s_-]|(?<=[\u3400-\u9fff])[\s-]+(?=[\u3400-\u9fff])")
_Tokens = tuple[str, ...]


@dataclass(frozen=True)
class Category:
    name: str
    reason: str
    chance: float | None = field(default=None, compare=False, repr=False)
    """The classifier's, if it is its guess."""


class _Word(NamedTuple):
    text: str
    category: str
    weight: int


class Lexicon:
    def __init__(self, edits: Mapping[str, Sequence[str]] = {}) -> None:
        """`edits` holds the user's words by category, and under "ignore" words that say nothing.

        They serve as site labels too. Raises ValueError for an unknown category, or for a word
        that is empty or in two categories.
        """
        own = _checked(edits)
        self._own = _Vocabulary(own)
        self._words = _Vocabulary(_bundled_words() | own)
        self._labels = _bundled_labels() | own
        ignored = [fold(word.text) for word in own.values() if not word.weight]
        self._ignored = re.compile(any_of(ignored)) if ignored else None
        self._classify = lru_cache(TITLES_CACHED)(self._decide)

    def classify(
        self, titles: Sequence[str], labels: Sequence[str] = (), sites: Sequence[str] = ()
    ) -> Category | None:
        """By the titles of one event, and the labels and names of their sites. None when unsure."""
        return self._classify(tuple(titles), tuple(labels), tuple(sites))

    def _decide(
        self, titles: Sequence[str], labels: Sequence[str], sites: Sequence[str]
    ) -> Category | None:
        tokens = _tokens(fold("。".join(titles)))
        own = self._own.find(tokens)
        words, labelled = own or self._words.find(tokens), [*self._known(labels)]
        is_grave = any(word.weight == _GRAVE and word.category not in _LIGHT for word in words)
        if is_grave:
            # A singer's tax fraud is news, whatever desk the site files it under.
            labelled, words = _serious(labelled), _serious(words)
        if labelled:
            name = _leader(labelled)
            label = next(word.text for word in labelled if word.category == name)
            return Category(name, f"the site's label {label}")
        telling = [self._without_ignored(title) for title in titles]
        if own or not any(map(rate, telling)):
            return _by_words(words)
        return _by_classifier(telling, sites, is_grave)

    def _without_ignored(self, title: str) -> str:
        return self._ignored.sub(" ", fold(title)) if self._ignored else title

    def _known(self, labels: Sequence[str]) -> Iterator[_Word]:
        for label in labels:
            # Weibo narrows a label after a hyphen: 明星-内地.
            for part in (label, label.partition("-")[0]):
                if word := self._labels.get(_tokens(fold(part))):
                    if word.weight:
                        yield _Word(label, word.category, _STRONG)
                    break


class _Vocabulary:
    def __init__(self, words: Mapping[_Tokens, _Word]) -> None:
        self._words = words
        self._prefixes = {key[:end] for key in words for end in range(1, len(key) + 1)}

    def find(self, tokens: _Tokens) -> list[_Word]:
        """Each word once. From left to right, the longest match uses up its characters."""
        found = []
        start = 0
        while start < len(tokens):
            longest, after, end = None, start + 1, start + 1
            while end <= len(tokens) and (key := tokens[start:end]) in self._prefixes:
                if key in self._words:
                    longest, after = self._words[key], end
                end += 1
            if longest and longest.weight:
                found.append(longest)
            start = after
        return list(dict.fromkeys(found))


def _by_words(words: list[_Word]) -> Category | None:
    serious = _serious(words)
    light = [word for word in words if word.category in _LIGHT]
    side = light if _weight(light) > _weight(serious) else serious
    if _weight(side) < _STRONG:
        return None
    name = _leader(side)
    side.sort(key=lambda word: (word.category != name, -word.weight))
    return Category(name, _the_words([word.text for word in side[:3]]))


def _by_classifier(titles: Sequence[str], sites: Sequence[str], is_grave: bool) -> Category | None:
    pairs = zip(titles, chain(sites, repeat("")), strict=False)
    rated = {title: rating.categories for title, site in pairs if (rating := rate(title, site))}
    chances = dict(zip(CATEGORIES, map(fmean, zip(*rated.values(), strict=True)), strict=True))
    allowed = {name: p for name, p in chances.items() if not (is_grave and name in _LIGHT)}
    name = max(allowed, key=allowed.__getitem__)
    if (chance := allowed[name] / sum(allowed.values())) < _LEAST_CHANCE:
        return None
    surest = max(rated, key=lambda title: rated[title][CATEGORIES.index(name)])
    return Category(name, _the_words(telling_words(surest, name)), chance)


def _the_words(words: Sequence[str]) -> str:
    return f"the word{'s' * (len(words) > 1)} {', '.join(words)}" if words else "its wording"


def _serious(words: Iterable[_Word]) -> list[_Word]:
    return [word for word in words if word.category not in _LIGHT]


def _weight(words: Iterable[_Word]) -> int:
    return sum(word.weight for word in words)


def _leader(words: Iterable[_Word]) -> str:
    scores = Counter[str]()
    for word in words:
        scores[word.category] += word.weight
    return max(_PRECEDENCE, key=lambda name: scores[name])


def _tokens(folded: str) -> _Tokens:
    return tuple(_TOKEN.findall(folded))


def _checked(edits: Mapping[str, Sequence[str]]) -> dict[_Tokens, _Word]:
    words: dict[_Tokens, _Word] = {}
    for category, texts in edits.items():
        if category not in (*CATEGORIES, _IGNORE):
            template = "{name!r} is not a category; use {names:, } or {last}"
            raise Invalid(template, name=category, names=CATEGORIES, last=_IGNORE)
        for text in texts:
            if not (key := _tokens(fold(text))):
                raise Invalid(
                    "{name} has the empty word {text!r}; remove it", name=category, text=text
                )
            word = _Word(text.strip(), category, 0 if category == _IGNORE else _GRAVE)
            if (other := words.setdefault(key, word).category) != category:
                template = "{text!r} is in both {one} and {other}; keep one"
                raise Invalid(template, text=text, one=other, other=category)
    return _with_plurals(words)


def _with_plurals(words: dict[_Tokens, _Word]) -> dict[_Tokens, _Word]:
    # Not for abbreviations: the plural of "ai" or "un" is some other word.
    english = ((key, word) for key, word in words.items() if len(key[-1]) > 3)
    return {(*key[:-1], f"{key[-1]}s"): word for key, word in english} | words


@cache
def _files() -> dict[str, dict[str, Any]]:
    folder = files("service.editorial") / "words"
    return {
        name: tomllib.loads((folder / f"{name}.toml").read_text(encoding="utf-8"))
        for name in (*CATEGORIES, _IGNORE)
    }


def _listed(**weights: int) -> dict[_Tokens, _Word]:
    return {
        _tokens(text): _Word(text.replace("_", " "), category, weight)
        for category, lists in _files().items()
        for name, weight in weights.items()
        for text in lists.get(name, "").split()
    }


@cache
def _bundled_words() -> dict[_Tokens, _Word]:
    return _with_plurals(_listed(neutral=0, weak=_WEAK, strong=_STRONG, grave=_GRAVE))


@cache
def _bundled_labels() -> dict[_Tokens, _Word]:
    return _listed(labels=_STRONG)
