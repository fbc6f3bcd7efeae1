"""Whether a summary says more than the headline above it."""

import re
from collections.abc import Sequence

from service.common.titles import HAN, terms
from service.grounding.text import plain

_SHARE_OF_HEADLINE = 0.6
# In characters of Chinese. A word of English weighs two; a figure is enough alone.
_LEAST_ADDED = 5


def restates(summary: str, headlines: Sequence[str], evidence: str) -> bool:
    """It repeats most of a headline, and adds next to nothing that is in the evidence."""
    said = _atoms(plain(summary))
    # Words that the evidence lacks are taken for synonyms, unless it has none of the summary's.
    borrowed = _atoms(" ".join(terms(plain(summary)) & terms(evidence)))
    for headline in (_atoms(plain(headline)) for headline in headlines):
        repeats = headline and len(said & headline) >= _SHARE_OF_HEADLINE * len(headline)
        short = _weight(said - headline) <= _weight(headline)
        if repeats and short and _weight(borrowed - headline) < _LEAST_ADDED:
            return True
    return False


def _atoms(text: str) -> set[str]:
    words = {word[:5] for word in terms(re.sub(f"[{HAN}]", " ", text))}
    return {*re.findall(f"[{HAN}]", text), *words}


def _weight(atoms: set[str]) -> int:
    return sum(_LEAST_ADDED if atom[0].isdigit() else 1 + atom.isascii() for atom in atoms)
