"""What a number measures or counts."""

from dataclasses import dataclass
from decimal import Decimal

from service.common.words import any_of, lines


@dataclass(frozen=True)
class Unit:
    kind: str = ""
    size: Decimal | None = None
    """In the kind's base unit. None if it counts."""


def _read() -> dict[str, Unit]:
    units = {}
    for line in lines("service.grounding", "units.txt"):
        head, _, spellings = line.partition(":")
        kind, _, size = head.partition(" ")
        for spelling in spellings.split():
            units[spelling.replace("_", " ")] = Unit(kind, Decimal(size) if size else None)
    return units


UNITS = _read()
UNIT = any_of(list(UNITS))
CURRENCY = any_of("$ us$ hk$ nt$ ¥ € £ rmb usd")
