"""A clause with the evidence's words, but not its denial or its "plans to"; or with its own."""

import re
from collections.abc import Iterator

from service.grounding.alignment import Alignment, closeness
from service.grounding.clauses import Clause
from service.grounding.doubts.doubt import Doubt
from service.grounding.stances import DENIED, DONE, PENDING, Stance
from service.grounding.words import Span

# In words after a mark.
_DENIAL_REACH, _PLAN_REACH = 3, 6
_AUXILIARY = re.compile("^[会能可再得应是在有需须予被 ]")
# These stand where a denial stood, or say the same thing without one.
_STRESS = re.compile(r"[已也仍均可有会能确曾需还了]|同样|承认|必须|\b(?:also|still|will|can|did)\b")
_LIMIT = re.compile(r"[才等须仅只少停撤难]|\b(?:only|until|few|stop\w*)\b")
_EXCEPTION = re.compile(r"[传首仅只网停]|\b(?:first|only|rumou?r\w*)\b")
_REBUTTAL = re.compile(r"否认|澄清|辟谣|\bdeni")
# A denial that only describes a thing, as in 未上锁的犬舍.
_DESCRIBING = re.compile("[一个处的][^,]{0,6}[未无]|[未无不][^,]{1,8}的[^。,]")
_PLANNED = re.compile("拟|计划|打算|有望|可能|或将|预计|涉嫌|plan|intend|may|might|could|alleged")
_EXCUSES = ("hints", "hedges_elsewhere", "is_dated", "is_headline", "done_fit")
_NOT_YET = re.compile("尚未|暂未|还没|正|not yet")


def lost_denial(aligned: Alignment) -> Iterator[Doubt]:
    claim, fit = aligned.claim, aligned.best_fit(lambda clause: clause.marks(DENIED))
    if claim.marks(DENIED) or not fit:
        return
    denials = {clause: fit for clause, fit in aligned.fits.items() if clause.marks(DENIED)}
    echoes = (
        fit * _echo(clause.sentence[start:], claim.text)
        for clause, fit in denials.items()
        for start, _ in clause.under(DENIED, 1)
    )
    measures = {
        "fit": fit,
        "cover": max(aligned.cover(clause) * fit for clause, fit in denials.items()),
        "echo": max(echoes, default=0),
        "head": _head(aligned, DENIED),
        "loss": _loss(aligned, DENIED, _DENIAL_REACH),
        "other_fit": aligned.best_fit(lambda clause: not clause.hints(DENIED)),
        "other_cover": max((aligned.cover(c) for c in aligned.fits if c not in denials), default=0),
        "describes": bool(_DESCRIBING.search(aligned.best.text)),
        "hints": claim.hints(DENIED),
        "limits": bool(_LIMIT.search(claim.text)),
        "stresses": fit * bool(_STRESS.search(claim.text)),
        "denies_elsewhere": bool(DENIED.sure.search(claim.sentence)),
    }
    yield Doubt("affirmed", claim.text, measures)


def added_denial(aligned: Alignment) -> Iterator[Doubt]:
    claim, best = aligned.claim, aligned.best

    def if_denied(clause: Clause) -> list[Span]:
        return [(0, len(clause.sentence))] * clause.hints(DENIED)

    for start, end in claim.under(DENIED, 2):
        words = [word for word in aligned.words if start < word.end <= end]
        affirmed = sum(word.weight * aligned.support(word, if_denied) for word in words)
        denial, rest = claim.sentence[start - 1 : start + 1], claim.sentence[start:]
        measures = {
            "echo": max(fit * _echo(rest, clause.text) for clause, fit in aligned.fits.items()),
            "affirmed": affirmed / (sum(word.weight for word in words) + 0.2),
            "cover": aligned.cover(best) * (not best.hints(DENIED)),
            "strength": min(aligned.strength, 2.5),
            "hint_fit": aligned.best_fit(lambda clause: clause.hints(DENIED)),
            "denial_fit": aligned.best_fit(lambda clause: clause.marks(DENIED)),
            "copy_fit": max(fit * (denial in clause.text) for clause, fit in aligned.fits.items()),
            "exception_fit": aligned.best_fit(lambda clause: _EXCEPTION.search(clause.text)),
            "sense_fit": max((aligned.fit_of(word.sense) for word in words), default=0),
            "denied_nearby": bool(DENIED.sure.search(best.sentence)),
            "was_pending": best.hints(PENDING),
            "describes": bool(_DESCRIBING.search(claim.text)),
            "rebuts": bool(_REBUTTAL.search(claim.sentence)),
        }
        yield Doubt("denied", claim.text, measures)


def lost_hedge(aligned: Alignment) -> Iterator[Doubt]:
    """A claim that is marked as done is another case than one that only lacks the hedge."""
    claim, best = aligned.claim, aligned.best
    fit = aligned.best_fit(lambda clause: clause.hints(PENDING) or _NOT_YET.search(clause.text))
    if claim.marks(PENDING) or not fit:
        return
    earlier = (clause for clause in aligned.around(best) if clause.start < best.start)
    measures = {
        "fit": aligned.best_fit(lambda clause: clause.marks(PENDING)),
        "hint_fit": aligned.best_fit(lambda clause: clause.hints(PENDING)),
        "not_yet_fit": aligned.best_fit(lambda clause: _NOT_YET.search(clause.text)),
        "cover": aligned.cover(best) * best.marks(PENDING),
        "head": _head(aligned, PENDING),
        "loss": _loss(aligned, PENDING, _PLAN_REACH),
        "hedged_earlier": any(clause.marks(PENDING) for clause in earlier),
        "done_fit": aligned.best_fit(lambda clause: clause.marks(DONE)),
        "past_fit": aligned.best_fit(lambda c: c.hints(DONE) and not c.hints(PENDING)),
        "other_cover": max(aligned.cover(c) * (not c.hints(PENDING)) for c in aligned.fits),
        "best_is_done": best.marks(DONE),
        "hints": claim.hints(PENDING),
        "hedges_elsewhere": bool(PENDING.sure.search(claim.sentence)),
        "denies": claim.hints(DENIED),
        "is_past": claim.hints(DONE),
        "is_dated": any(word.tag == "t" for word in claim.words),
        "is_headline": claim.sentence[-1].isalnum(),
    }
    is_plain = _lacks_only_the_hedge(claim, best) and not any(map(measures.get, _EXCUSES))
    yield Doubt("done" if claim.marks(DONE) else "unhedged", claim.text, measures, is_plain)


def _lacks_only_the_hedge(claim: Clause, clause: Clause) -> bool:
    """All the claim's words are in the clause, in their order, and a hedge governs one."""
    words = [word for word in claim.words if word.weight]
    places = [min(clause.index.get(min(word.keys), [-1])) for word in words]
    is_copy = -1 not in places and places == sorted(places)
    return (
        is_copy
        and _PLANNED.search(clause.text) is not None
        and any(start <= at < end for start, end in clause.under(PENDING, 1) for at in places)
    )


def _loss(aligned: Alignment, stance: Stance, reach: int) -> float:
    """How much of the claim's support stands under the stance's marks, and nowhere else."""

    def marked(clause: Clause) -> list[Span]:
        return clause.under(stance, reach)

    lost = (w.weight * (aligned.support(w) - aligned.support(w, marked)) for w in aligned.words)
    return min(1.2, sum(lost))


def _head(aligned: Alignment, stance: Stance) -> float:
    """How well the claim repeats the words that come straight after a mark."""

    def repeated(clause: Clause, start: int, end: int) -> Iterator[float]:
        for word in aligned.words:
            inside = (
                likeness * closeness(clause.sentence, (start, start), span)
                for span, likeness in aligned.spans(word, clause)
                if start - 1 <= span[0] < end
            )
            yield word.weight * max(inside, default=0)

    heads = (
        fit * min(1.5, sum(repeated(clause, *span)))
        for clause, fit in aligned.fits.items()
        for span in clause.under(stance, _DENIAL_REACH)
    )
    return max(heads, default=0)


def _echo(denied: str, other: str) -> float:
    """How much of what is denied stands, letter for letter, undenied in the other text."""
    text = re.split("[,。]", _AUXILIARY.sub("", denied))[0]
    step = 3 if text.isascii() else 1
    for length in range(min(4, len(text) // step), 0, -1):
        for found in re.finditer(re.escape(text[: length * step]), other):
            if not DENIED.hint.search(other[max(0, found.start() - 4 * step) : found.start()]):
                return length / 4
    return 0
