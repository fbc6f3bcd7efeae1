"""The names that are known in several forms or languages."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache

from service.common.words import any_of, lines, places
from service.grounding.text import plain

_SPELLED_OUT = {"US": "United States", "WHO": "World Health Organization"}
_CAPITALS = re.compile(r"(?<![A-Za-z])(?:US|WHO)(?![A-Za-z$])")


@dataclass(frozen=True)
class Gazetteer:
    pattern: re.Pattern[str]
    forms: dict[str, set[str]]
    """By each entry's first name."""
    entries: dict[str, set[str]]
    """What a name may mean: 中美 is a form of 美国, 俄乌 of two countries."""
    regions: dict[str, str]
    products: dict[str, re.Pattern[str]]
    """By their maker's entry."""

    def named_in(self, text: str) -> set[str]:
        """The entries that a text names. A city names its region too, and a product its maker."""
        text = searchable(text)
        found = {entry for name in self.pattern.findall(text) for entry in self.entries[name]}
        found |= {maker for maker, products in self.products.items() if products.search(text)}
        return found | {self.regions[entry] for entry in found if entry in self.regions}


def searchable(text: str) -> str:
    """Plain, but with the names spelled out that only their capitals tell from words."""
    return plain(_CAPITALS.sub(lambda name: _SPELLED_OUT[name[0]], text))


@cache
def gazetteer() -> Gazetteer:
    groups = [city or region for region, city in places()]
    regions = {city.split("/")[0]: region.split("/")[0] for region, city in places() if city}
    forms: defaultdict[str, set[str]] = defaultdict(set)
    entries: defaultdict[str, set[str]] = defaultdict(set)
    products = {}
    for line in groups + lines("service.grounding", "names.txt"):
        group, _, made = line.partition(":")
        names = group.split("/")
        if made:
            products[names[0]] = re.compile(any_of(made))
        forms[names[0]].update(names)
        for name in names:
            entries[name].add(names[0])
    pattern = re.compile(any_of(list(entries)))
    return Gazetteer(pattern, dict(forms), dict(entries), regions, products)
