"""Whether the evidence holds the names of people, places and organisations that a brief uses."""

import re
from collections.abc import Iterable, Iterator

from service.common.titles import has_chinese
from service.grounding.chinese_names import chinese_names, word_starts
from service.grounding.gazetteer import gazetteer, searchable
from service.grounding.latin_names import mixed_names, unfound_latin_names
from service.grounding.text import is_chinese, plain, squashed, visible


def unfound_names(
    sentence: str, figures: Iterable[str], source: str, named: set[str], translated: bool
) -> Iterator[str]:
    """`source` is the evidence with its capitals, and `named` its entries in the gazetteer."""
    evidence = plain(source)
    text, written, known = searchable(sentence), visible(sentence), gazetteer()
    # Or the 日 of 8日约谈 would begin a name.
    for figure in filter(has_chinese, figures):
        text = text.replace(figure, "_")
    starts = word_starts(text)
    for match in known.pattern.finditer(text):
        name = match[0]
        if name in evidence and not name.isascii():
            continue
        # Not the 海口 of 出海口, nor an apple.
        is_name = name not in written if name.isascii() else {*match.span()} <= starts
        forms = {form for entry in known.entries[name] for form in known.forms[entry]}
        comparable = not translated or len({form.isascii() for form in forms}) == 2
        if is_name and comparable and not known.entries[name] <= named:
            yield name

    def without_known(name: str) -> list[str]:
        return [part for part in known.pattern.split(name) if len(part) > 1]

    if has_chinese(text) and not (translated and is_chinese(text)):
        for name in dict.fromkeys(chinese_names(text)):
            if not all(squashed(part) in squashed(evidence) for part in without_known(name)):
                yield name
    rest = re.sub(rf"{known.pattern.pattern}|\d+[日月]", "_", written, flags=re.IGNORECASE)
    yield from mixed_names(rest, source)
    yield from unfound_latin_names(rest, evidence, translated and not is_chinese(text))
