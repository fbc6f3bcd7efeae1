"""Reads a Chinese title: how much it matters, what it is about, and whether it says what happened.

A linear model on hashed runs of characters. `python -m benchmarks.training` makes its weights.
"""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from math import exp, sqrt
from operator import add
from zlib import crc32

from service.common.titles import HAN, TITLES_CACHED, fold

CATEGORIES: tuple[str, ...] = tuple(
    "tech finance policy world safety society science sports entertainment".split()
)
FORMS = ("statement", "teaser", "roundup")
COLUMNS = ("value", *FORMS, *CATEGORIES)
SITES = "weibo toutiao baidu bilibili zhihu douyin ifeng cls thepaper tieba wallstreetcn".split()
BUCKETS = 2**18
CONTEXT_WEIGHT = 0.3
"""Of the site and the length, beside the runs of characters, whose squares add up to 1."""

_TOKEN = re.compile(r"[a-z]+|\d+|.")
# Chinese titles borrow の.
_JAPANESE_GRAMMAR = re.compile(f"[{HAN}](?!の)[\u3041-\u3096]")
# Grave words can outweigh this sign of a roundup, so it is a rule: a column's name or a clause,
# then two more clauses.
_LISTING = re.compile(r"[;；丨|｜】][^;；丨|｜】]+[;；].")
_LONGEST = 80
_WORDS_SHOWN = 3


@dataclass(frozen=True, slots=True)
class Rating:
    value: float
    """0 is not news, 1 a curiosity, 2 news, and 3 would lead a bulletin."""
    plainness: float
    """The chance that it is a statement."""
    is_roundup: bool
    categories: tuple[float, ...]
    """The chance of each."""


@lru_cache(2 * TITLES_CACHED)
def rate(title: str, site: str = "") -> Rating | None:
    """None for a language that the model does not know."""
    if not (by_title := _by_title(title)):
        return None
    value, *logits = map(add, by_title, _by_site(site))
    statement, _, roundup = _chances(logits[: len(FORMS)])
    is_roundup = roundup > 0.5 or bool(_LISTING.search(title))
    return Rating(min(max(value, 0), 3), statement, is_roundup, _chances(logits[len(FORMS) :]))


@lru_cache(len(SITES) + 1)
def _by_site(site: str) -> list[float]:
    weights = _weights()
    return list(map(add, weights.biases, weights.total([site_feature(site)], CONTEXT_WEIGHT)))


@lru_cache(256)
def _by_title(title: str) -> list[float] | None:
    if not is_chinese(title):
        return None
    runs, length = features(title)
    by_runs = _weights().total(runs, 1 / sqrt(len(runs)))
    return list(map(add, by_runs, _weights().total([length], CONTEXT_WEIGHT)))


@lru_cache(TITLES_CACHED)
def telling_words(title: str, column: str, sign: int = 1) -> tuple[str, ...]:
    """The pairs of characters that do most to raise that column, or with -1 to lower it."""
    table, place, tokens = _weights().table, COLUMNS.index(column), _tokens(title)
    masked = _masked(tokens)
    singles, pairs = (
        [sign * table[bucket * len(COLUMNS) + place] for bucket in _buckets(runs)]
        for runs in (masked, map(add, masked, masked[1:]))
    )
    # Twice for the pair itself, which weighs little unless it is a word.
    weights = {
        start: 2 * weight + singles[start] + singles[start + 1]
        for start, weight in enumerate(pairs)
        if (tokens[start] + tokens[start + 1]).isalnum()
    }
    starts: list[int] = []
    for start in sorted(weights, key=weights.__getitem__, reverse=True):
        if weights[start] <= 0 or len(starts) == _WORDS_SHOWN:
            break
        if start - 1 not in starts and start + 1 not in starts:
            starts.append(start)
    return tuple("".join(tokens[start : start + 2]) for start in starts)


def is_chinese(title: str) -> bool:
    """Not Japanese, nor English that quotes a name."""
    characters, words = (len(re.findall(kind, title)) for kind in (f"[{HAN}]", "[A-Za-z]{2,}"))
    return characters > max(words / 2, 1) and not _JAPANESE_GRAMMAR.search(title)


def features(title: str) -> tuple[list[int], int]:
    """The buckets of its runs of one to three tokens, and that of its length."""
    tokens = ["^", *_masked(_tokens(title)), "$"]
    pairs = list(map(add, tokens, tokens[1:]))
    runs = {*tokens, *pairs, *map(add, pairs, tokens[2:])}
    return _buckets(runs), _buckets([f"\0{min(len(tokens) // 3, 16)}"])[0]


def site_feature(site: str) -> int:
    return _buckets([f"\0{site if site in SITES else ''}"])[0]


def _buckets(features: Iterable[str]) -> list[int]:
    return [crc32(feature.encode("utf-8", "replace")) % BUCKETS for feature in features]


@lru_cache(256)
def _tokens(title: str) -> list[str]:
    return _TOKEN.findall(fold(title))[:_LONGEST]


def _masked(tokens: list[str]) -> list[str]:
    return ["0" if token.isdecimal() else token for token in tokens]


def _chances(logits: Sequence[float]) -> tuple[float, ...]:
    odds = list(map(exp, logits))
    total = sum(odds)
    return tuple(one / total for one in odds)


@dataclass(frozen=True)
class _Weights:
    biases: list[float]
    scales: list[float]
    table: memoryview
    """A signed byte for each bucket and column."""

    def total(self, buckets: list[int], share: float) -> list[float]:
        width = len(COLUMNS)
        rows = memoryview(
            b"".join([self.table[b * width : (b + 1) * width] for b in buckets])
        ).cast("b")
        return [share * scale * sum(rows[n::width]) for n, scale in enumerate(self.scales)]


@cache
def _weights() -> _Weights:
    """The file is a line of JSON, then the table."""
    content = (files("service.editorial") / "titles.weights").read_bytes()
    end = content.index(b"\n")
    return _Weights(**json.loads(content[:end]), table=memoryview(content)[end + 1 :].cast("b"))
