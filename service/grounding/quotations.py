"""Words in quotation marks must stand in the evidence as they are."""

import re
from collections.abc import Iterator

from service.grounding.text import squashed

# A single mark inside a word is an apostrophe.
QUOTED = (
    r'“[^“”]{1,500}”|"[^"]{1,500}"|「[^「」]{1,500}」|『[^『』]{1,500}』|«[^«»]{1,500}»'
    r"|(?<![a-z\d])['‘](?:[^'‘’]|(?<=[a-z])['’](?=[a-z])){1,500}['’](?![a-z])"
)


def unfound_quotations(text: str, evidence: str) -> Iterator[str]:
    """Both texts are plain. Punctuation may differ, and an ellipsis may skip words."""
    said = squashed(evidence)
    for quoted in re.findall(QUOTED, text):
        if not all(squashed(part) in said for part in quoted.split("...")):
            yield quoted[1:-1]
