"""Hits as a channel's message."""

from collections.abc import Sequence
from itertools import chain

from channels.message import Entry, Message, Section

_COUNTS = {"zh": ("1 条", "{} 条"), "en": ("1 title", "{} titles")}
_WORDS_NAMED = 3


def watch_message(sections: Sequence[Section], language: str) -> Message:
    """Sections of one word become one. The headline is all that a notification shows."""
    entries: dict[str, list[Entry]] = {}
    for section in sections:
        entries.setdefault(section.title, []).extend(section.entries)
    words = " · ".join(list(entries)[:_WORDS_NAMED]) + " …" * (len(entries) > _WORDS_NAMED)
    count = len(list(chain(*entries.values())))
    return Message(
        headline=f"👀 {words} · {_COUNTS[language][count > 1].format(count)}",
        kind="watch",
        language=language,
        sections=tuple(Section(word, tuple(listed)) for word, listed in entries.items()),
    )
