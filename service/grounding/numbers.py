"""Whether the evidence bears out a number: its value, its unit, and what befell those counted."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import combinations

from service.grounding.fates import GRAVE, bears_out
from service.grounding.quantities import Quantity
from service.grounding.units import UNITS

_ROUNDING = Decimal("0.15")
_MOST_OPERANDS = 24
_ALIKE = ({"months", "age"}, {"people", "cases"}, {"buildings", "households"})


def is_stated(claim: Quantity, known: Sequence[Quantity], befallen: set[str]) -> bool:
    """`befallen` are the fates that the evidence affirms, with a figure or without."""
    if any(supports(fact, claim) for fact in known):
        return True
    return claim.casual and not _is_contradicted(claim, known, befallen)


def is_worked_out(claim: Quantity, near: Sequence[Quantity]) -> bool:
    """It is the sum, the difference or the ratio of two figures."""
    return any(supports(result, claim) for result in _results(near))


def _results(figures: Sequence[Quantity]) -> Iterator[Quantity]:
    for one, other in combinations([f for f in figures if not f.casual][:_MOST_OPERANDS], 2):
        if one.unit == other.unit and one.value != other.value:
            small, large = sorted((one.value, other.value))
            # Only the dead add up to a death toll.
            fates = one.fates if one.fates == other.fates else ()
            yield replace(one, value=large + small, hedge="", fates=fates)
            yield (difference := replace(one, value=large - small, hedge="", fates=()))
            if small > 0:
                yield replace(difference, value=100 * small / large, unit=UNITS["%"])
            if one.unit == UNITS["%"]:
                yield replace(difference, unit=UNITS["百分点"])


def supports(fact: Quantity, claim: Quantity) -> bool:
    return (
        _same_unit(fact, claim)
        and _same_value(fact, claim)
        and _same_fate(fact, claim)
        # The 三 of 三亚 counts nothing.
        and bool(
            not fact.casual
            or fact.unit.kind
            or fact.fates
            or fact.text.isascii()
            or fact.noun & claim.noun
        )
    )


def _is_contradicted(claim: Quantity, known: Sequence[Quantity], befallen: set[str]) -> bool:
    """一名男子身亡 needs no figure in the evidence, only a death that is not counted otherwise."""
    if GRAVE.intersection(claim.fates):
        counted = any(bears_out(fact.fates, claim.fates) for fact in known)
        return counted or claim.value > 1 or not bears_out(befallen, claim.fates)
    rivals = [fact for fact in known if fact.unit.kind == claim.unit.kind and fact.value > 1]
    if claim.unit.kind in ("time", "length", "weight", "times"):
        return bool(rivals)
    return claim.value > 1 and any(claim.unit.kind and len(f.noun & claim.noun) > 1 for f in rivals)


def _same_fate(fact: Quantity, claim: Quantity) -> bool:
    """Other fates than the grave ones have many wordings, and are left to the alignment."""
    if GRAVE.intersection(claim.fates) or (claim.fates and GRAVE.intersection(fact.fates)):
        return bears_out(fact.fates, claim.fates)
    return True


def _same_unit(fact: Quantity, claim: Quantity) -> bool:
    kinds = {fact.unit.kind, claim.unit.kind}
    # Writers leave units off, and a translation has no counter word.
    if len(kinds) == 1 or "" in kinds or kinds in _ALIKE or (fact.fates and claim.fates):
        return True
    is_measure = fact.unit.size or claim.unit.size
    return not is_measure and ("things" in kinds or bool(fact.noun & claim.noun))


def _same_value(fact: Quantity, claim: Quantity) -> bool:
    true = fact.value
    if fact.unit.kind == claim.unit.kind and fact.unit.size and claim.unit.size:
        true = true * fact.unit.size / claim.unit.size
    said = claim.value
    if claim.hedge == "some":
        return said <= true < said * 10
    if true == said:
        return fact.hedge != "some" and {fact.hedge, claim.hedge} != {"over", "under"}
    # A round number stands for those that differ from it only in its zeros. Unhedged, a figure may
    # only lose its decimals.
    step = Decimal(10) ** int(said.normalize().as_tuple().exponent)
    near = abs(true - said) <= abs(said) * _ROUNDING
    rounds = abs(true - said) < step or "分之" in claim.text
    return {
        "about": near and rounds,
        "over": true > said and (near or rounds),
        "under": true < said and near and rounds,
        "": near and rounds and step == 1 and said >= 100,
    }[claim.hedge]
