import re
from functools import cache
from importlib.resources import files

from service.common.titles import HAN

# Counties and towns are too many to list, but they say what they are.
_SMALL_PLACE = re.compile(rf"[{HAN}]{{2}}(?=[县镇])|^[{HAN}]{{2}}(?=[市省](?!场|值))")


def places_in(text: str) -> tuple[set[str], set[str], set[str]]:
    """The regions, the cities and the smaller places that a folded title names."""
    pattern, known = _gazetteer()
    found = [known[name] for name in pattern.findall(text)]
    small = set(_SMALL_PLACE.findall(text)) - known.keys()
    # Any province may be meant by the country.
    regions = set() if "中国" in text else {region for region, _ in found}
    return regions, {city for _, city in found if city}, small


@cache
def _gazetteer() -> tuple[re.Pattern[str], dict[str, tuple[str, str]]]:
    known: dict[str, tuple[str, str]] = {}
    for line in (files("service.events") / "places.txt").read_text("utf-8").splitlines()[1:]:
        region, _, cities = line.partition(":")
        known |= dict.fromkeys(region.split("/"), (region, ""))
        for city in cities.split():
            known |= dict.fromkeys(city.split("/"), (region, city))
    names = sorted(known, key=len, reverse=True)
    english = "|".join(name for name in names if name.isascii())
    chinese = "|".join(name for name in names if not name.isascii())
    return re.compile(rf"{chinese}|(?<![a-z])(?:{english})(?![a-z])"), known
