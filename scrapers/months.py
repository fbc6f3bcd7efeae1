"""The names of the months, as servers write them in their own language."""

from collections import defaultdict
from functools import cache
from importlib import import_module

_MONTHS = (
    "january february march april may june july august september october november december"
).split()
_ENGLISH = {name: n for n, month in enumerate(_MONTHS, 1) for name in (month, month[:3])}
_LANGUAGES = (
    "ar bg ca cs da de el en es et fi fr he hi hr hu id it ja ko lt lv ms nb nl pl pt ro ru sk "
    "sl sr sv th tr uk vi zh zh-Hant"
).split()


def month_number(name: str) -> int | None:
    """None for a word that is no month, or another one in another language."""
    if (name := _folded(name)) in _ENGLISH:
        return _ENGLISH[name]
    numbers = _numbers().get(name, set())
    return min(numbers) if len(numbers) == 1 else None


@cache
def _numbers() -> dict[str, set[int]]:
    # Only dateparser's tables: its parser takes seconds over a text that is no date, and guesses.
    numbers = defaultdict(set)
    for language in _LANGUAGES:
        names = import_module(f"dateparser.data.date_translation_data.{language}").info
        for number, month in enumerate(_MONTHS, 1):
            for name in names[month]:
                numbers[_folded(name)].add(number)
    return dict(numbers)


def _folded(name: str) -> str:
    return name.casefold().replace(".", "").replace(" ", "")
