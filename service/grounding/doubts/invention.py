"""A clause that says what the evidence does not."""

import re
from collections.abc import Callable, Iterator, Sequence

from service.grounding.alignment import SAME, Alignment
from service.grounding.doubts.doubt import Doubt
from service.grounding.quantities import Quantity
from service.grounding.stances import DENIED, DONE
from service.grounding.words import Word

_ADDITION = re.compile(r"[并还且也]| ?(?:and|also) ")
# A word found this well ends a stretch of words that are not found.
_FOUND = 0.6
_SOME_WORDS, _NEARLY_ALL = 1.5, 0.75


def unsupported(aligned: Alignment, is_reason: bool) -> Iterator[Doubt]:
    """`is_reason` is for the sentence on why it matters, which needs more words of its own."""
    claim = aligned.claim
    words = [word for word in aligned.words if not word.figure]
    likeness = {word: aligned.likeness(word) for word in words}

    def missing(found: Callable[[Word], float]) -> float:
        return sum(word.weight * (1 - found(word)) for word in words)

    def found(word: Word) -> float:
        is_anywhere = word.figure or likeness[word] >= SAME
        return max(aligned.support(word), SAME if is_anywhere else 0)

    total = sum(word.weight for word in aligned.words) + 0.3
    absent, unaligned = missing(likeness.__getitem__), missing(aligned.support)
    measures = {
        "absent": absent,
        "absent_share": absent / total,
        "absent_in_english": absent * claim.text.isascii(),
        "absent_nouns": missing(lambda word: likeness[word] if word.tag[0] == "n" else 1),
        "unaligned": unaligned,
        "unaligned_share": unaligned / total,
        "longest_gap": _longest_gap(aligned.words, found),
        "new_words": sum(w.weight for w in words if likeness[w] < SAME and len(w.text) > 1),
        "strength": min(aligned.strength, 3),
        "has_figure": len(words) < len(aligned.words),
        "is_addition": bool(_ADDITION.match(claim.text)),
        "is_denial": claim.hints(DENIED),
        "is_done": claim.marks(DONE),
        "is_reason": is_reason,
    }
    if unaligned:
        # Without a verb, it may only set the scene, as 元旦当天 does.
        states = any(word.tag.startswith(("v", "eng")) for word in words)
        is_plain = states and absent >= _SOME_WORDS and absent / total >= _NEARLY_ALL
        yield Doubt("unsupported", claim.text, measures, is_plain or _is_new_fate(aligned))


def _is_new_fate(aligned: Alignment) -> bool:
    """No list has every word for dying, so what is said of a count of people needs an echo."""
    counts = (w for w in aligned.words if isinstance(w.figure, Quantity) and not w.figure.fates)
    people = next((w for w in counts if w.text.endswith(("人", "名"))), None)
    said = [w for w in aligned.words if people and w.start > people.start and len(w.text) > 1][-2:]
    is_new = all(aligned.likeness(word) < SAME for word in said)
    return is_new and sum(word.weight for word in said) >= _SOME_WORDS


def _longest_gap(words: Sequence[Word], found: Callable[[Word], float]) -> float:
    gap = longest = 0.0
    for word in words:
        is_anchor = found(word) >= _FOUND and word.weight > 0.5
        gap = 0 if is_anchor else max(0, gap + word.weight * (SAME - found(word)))
        longest = max(longest, gap)
    return longest
