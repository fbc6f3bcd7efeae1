"""Words in quotation marks must stand in the evidence as they are."""

import re
from collections.abc import Iterator

from service.common.titles import has_chinese
from service.grounding.text import squashed

# A single mark inside a word is an apostrophe.
QUOTED = (
    r'“[^“”]{1,500}”|"[^"]{1,500}"|「[^「」]{1,500}」|『[^『』]{1,500}』|«[^«»]{1,500}»'
    r"|(?<![a-z\d])['‘](?:[^'‘’]|(?<=[a-z])['’](?=[a-z])){1,500}['’](?![a-z])"
)
_LONGEST_TERM = 4
_SAID = re.compile("(?:[说:]|表示)$")


def unfound_quotations(text: str, evidence: str) -> Iterator[str]:
    """Both texts are plain. Punctuation may differ, and an ellipsis may skip words.

    Marks around a few characters only set off a term, which the alignment checks like any other.
    """
    said = squashed(evidence)
    for quoted in re.findall(QUOTED, text):
        is_term = (
            has_chinese(quoted)
            and len(squashed(quoted)) <= _LONGEST_TERM
            and not _SAID.search(text.partition(quoted)[0])
        )
        if not is_term and not all(squashed(part) in said for part in quoted.split("...")):
            yield quoted[1:-1]
