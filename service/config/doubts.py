"""Words that load, though they hardly say what was meant."""

import re
from collections.abc import Iterator

from service.common.reasons import Reason, at_key, phrase
from service.common.snapshot import word_cache
from service.config.settings import Settings
from service.config.word_list import WordList
from service.editorial.terms import doubt_about, quoted

_MOST = 10
_OWN_QUOTES = phrase("write each word in its own quotes")
_OR_A_PHRASE = phrase("write each word in its own quotes, or a phrase as '/phrase/'")
_FILE_MARK = re.compile(r"[!！+＋]|[@＠]\d+$|[^/].*[=＝][>＞]")


def doubts_about(settings: Settings) -> list[Reason]:
    """Each names its key or line, and the fix."""
    doubts = list(_doubts(settings))
    more = len(doubts) - _MOST
    return doubts[:_MOST] + [phrase("and {n} more such words", n=more)] * (more > 0)


def _doubts(settings: Settings) -> Iterator[Reason]:
    seen: set[str] = set()

    def of_file(words: WordList) -> list[Reason]:
        is_new = words.path not in seen
        seen.add(words.path)
        return words.doubts if is_new else []

    for category, words in settings.lexicon.items():
        doubts = (doubt_about(word, _OWN_QUOTES) for word in dict.fromkeys(words))
        yield from (at_key(f"lexicon.{category}", doubt) for doubt in doubts if doubt)
    for table in ("channels", "digests"):
        for place, entry in enumerate(getattr(settings, table)):
            yield from of_file(entry.keyword_list)
            yield from _named(f"{table}[{place}].include", entry.include)
            yield from _named(f"{table}[{place}].exclude", entry.exclude)
    for place, channel in enumerate(settings.channels):
        yield from of_file(channel.watch_list)
        yield from _named(f"channels[{place}].watch", channel.watch)
    for place, digest in enumerate(settings.digests):
        for at, section in enumerate(digest.sections):
            yield from _named(f"digests[{place}].sections[{at}].include", section.include)


def _named(key: str, terms: tuple[str, ...]) -> list[Reason]:
    return [at_key(key, doubt) for doubt in _of_terms(terms)]


@word_cache(64)  # every pass asks
def _of_terms(terms: tuple[str, ...]) -> tuple[Reason, ...]:
    return tuple(filter(None, map(_of_term, dict.fromkeys(terms))))


def _of_term(term: str) -> Reason | None:
    if _FILE_MARK.match(term):
        template = "`{word}` is sought with its mark; only a keyword file takes +, !, @ and =>"
        return phrase(template, word=quoted(term))
    return doubt_about(term, _OR_A_PHRASE)
