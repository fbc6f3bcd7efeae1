"""Words that load, though they hardly say what was meant."""

import re
from collections.abc import Iterator

from service.common.snapshot import word_cache
from service.config.settings import Settings
from service.editorial.terms import doubt_about, quoted

_MOST = 10
_OWN_QUOTES = "write each word in its own quotes"
_FILE_MARK = re.compile(r"[!！+＋]|[@＠]\d+$|[^/].*[=＝][>＞]")


def doubts_about(settings: Settings) -> list[str]:
    """Each names its key or line, and the fix."""
    doubts = list(dict.fromkeys(_doubts(settings)))
    more = len(doubts) - _MOST
    return doubts[:_MOST] + [f"and {more} more such words"] * (more > 0)


def _doubts(settings: Settings) -> Iterator[str]:
    for category, words in settings.lexicon.items():
        doubts = (doubt_about(word, _OWN_QUOTES) for word in words)
        yield from (f"lexicon.{category}: {doubt}" for doubt in doubts if doubt)
    for table in ("channels", "digests"):
        for place, entry in enumerate(getattr(settings, table)):
            yield from entry.keyword_list.doubts
            yield from _named(f"{table}[{place}].include", entry.include)
            yield from _named(f"{table}[{place}].exclude", entry.exclude)
    for place, channel in enumerate(settings.channels):
        yield from channel.watch_list.doubts
        yield from _named(f"channels[{place}].watch", channel.watch)
    for place, digest in enumerate(settings.digests):
        for at, section in enumerate(digest.sections):
            yield from _named(f"digests[{place}].sections[{at}].include", section.include)


def _named(key: str, terms: tuple[str, ...]) -> list[str]:
    return [f"{key}: {doubt}" for doubt in _of_terms(terms)]


@word_cache(64)  # every pass asks
def _of_terms(terms: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(filter(None, map(_of_term, terms)))


def _of_term(term: str) -> str:
    if _FILE_MARK.match(term):
        return f"`{quoted(term)}` is sought with its mark; only a keyword file takes +, !, @ and =>"
    return doubt_about(term, f"{_OWN_QUOTES}, or a phrase as '/phrase/'")
