"""Whether the evidence bears out a number: its value, its unit, and what befell those counted."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from service.common.titles import terms
from service.grounding.fates import bears_out
from service.grounding.harm import affirmed
from service.grounding.quantities import Quantity, quantities_in
from service.grounding.text import is_chinese

_ROUNDING = Decimal("0.15")
_ALIKE = ({"months", "age"}, {"people", "cases"}, {"buildings", "households"})


def unsupported_numbers(text: str, known: Sequence[Quantity], evidence: str) -> Iterator[str]:
    """Both texts are plain, and the first has its dates blanked out."""
    for claim in quantities_in(text):
        if any(_supports(fact, claim) for fact in known):
            continue
        if not claim.casual or _is_contradicted(claim, known, evidence):
            yield f"{claim.text} ({claim.fates[-1]})" if claim.fates else claim.text


def _supports(fact: Quantity, claim: Quantity) -> bool:
    return (
        _same_unit(fact, claim)
        and _same_value(fact, claim)
        and _same_fate(fact, claim)
        # The 三 of 三亚 counts nothing.
        and not (fact.casual and not fact.unit.kind and not fact.fates and not fact.text.isascii())
    )


def _is_contradicted(claim: Quantity, known: Sequence[Quantity], evidence: str) -> bool:
    """一名男子身亡 needs no figure in the evidence, only a death that is not counted otherwise."""
    if claim.fates:
        counted = any(bears_out(fact.fates, claim.fates) for fact in known)
        return counted or claim.value > 1 or not bears_out(affirmed(evidence), claim.fates)
    rivals = [fact for fact in known if fact.unit.kind == claim.unit.kind and not fact.casual]
    if claim.unit.size:
        return bool(rivals)
    return claim.value == 2 and any(claim.unit.kind and fact.noun & claim.noun for fact in rivals)


def _same_fate(fact: Quantity, claim: Quantity) -> bool:
    if claim.fates:
        return bears_out(fact.fates, claim.fates)
    if fact.fates:
        return False
    # No list has every word for dying, so what is said of people must echo the evidence.
    comparable = is_chinese(fact.context) == is_chinese(claim.context)
    return not (comparable and claim.deed) or bool(claim.deed & terms(fact.context))


def _same_unit(fact: Quantity, claim: Quantity) -> bool:
    kinds = {fact.unit.kind, claim.unit.kind}
    if len(kinds) == 1 or kinds in _ALIKE or (fact.fates and claim.fates):
        return True
    if fact.unit.size or claim.unit.size:
        # "Magnitude 6" and "aged 45" put the unit first.
        bare = claim if fact.unit.size else fact
        first = bool(kinds & {"grade", "age"})
        return "" in kinds and not bare.fates and (first or not bare.noun)
    if fact.noun & claim.noun:
        return True
    # Any counter word may stand for 个, and a translation may have none.
    unknown = claim if not claim.unit.kind else fact
    return ("" in kinds and unknown.text.isascii()) or ("things" in kinds and "people" not in kinds)


def _same_value(fact: Quantity, claim: Quantity) -> bool:
    true = fact.value
    if fact.unit.kind == claim.unit.kind and fact.unit.size and claim.unit.size:
        true = true * fact.unit.size / claim.unit.size
    said = claim.value
    if claim.hedge == "some":
        return said <= true < said * 10
    if true == said:
        return fact.hedge != "some" and {fact.hedge, claim.hedge} != {"over", "under"}
    # A round number stands for those that differ from it only in its zeros.
    step = Decimal(10) ** int(said.normalize().as_tuple().exponent)
    near = abs(true - said) <= abs(said) * _ROUNDING
    rounds = abs(true - said) < step
    return {
        "about": near and rounds,
        "over": true > said and (near or rounds),
        "under": true < said and near and rounds,
    }.get(claim.hedge, False)
