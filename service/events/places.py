import re
from functools import cache

from service.common.titles import HAN
from service.common.words import any_of, places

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
    known = {name: (r, city) for r, city in places() for name in (city or r).split("/")}
    return re.compile(any_of(list(known))), known
