"""The numbers in a title, each with what it counts."""

import re
from collections import defaultdict
from contextlib import suppress

from service.common.titles import HAN

_UNITS = "人名岁级度元年月日号天周届期季集场轮次例起代%"
_SPELLED = re.compile(rf"[零一二两三四五六七八九十百千]+(?=[万亿]?[余多]?[{_UNITS}死伤])")
_WORDS = "two three four five six seven eight nine ten eleven twelve".split()
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_ROUGHLY = "近 超 约 逾 about nearly over than".split()
_MAGNITUDES = {"万": 1e4, "亿": 1e8, "万亿": 1e12, "million": 1e6, "billion": 1e9, "bn": 1e9}
_DATE = re.compile(
    r"(?<![\d.])(?:\d{4}[-/.])(\d\d?)[-/.](\d\d?)(?![\d.])|(?<![\d.])(\d\d?)/(\d\d?)(?![\d.])"
)
_FIGURE = re.compile(
    rf"(?:([近超约逾]过?|[a-z]+|\$)[ .#-]{{0,2}})?"
    rf"(\d+(?:\.\d+)*) ?({'|'.join(sorted(_MAGNITUDES)[::-1])})?"
    rf"[多余 -]?([人名]?[{HAN}%]|[a-z]+)?"  # people are counted by what befell them
)


def in_digits(text: str) -> str:
    """A folded title with its counts and dates written one way."""
    text = re.sub(rf"\b({'|'.join(_WORDS)})\b", lambda word: str(_WORDS.index(word[0]) + 2), text)
    text = _DATE.sub(lambda date: "{}月{}日".format(*filter(None, date.groups())), text)
    return _SPELLED.sub(_digits, text)


def figures_in(text: str) -> dict[str, set[float | str]]:
    """The exact ones: by the unit after each, and by the word before it, as in `iphone 17`."""
    figures: defaultdict[str, set[float | str]] = defaultdict(set)
    for before, digits, magnitude, unit in _FIGURE.findall(text):
        if before.removesuffix("过") in _ROUGHLY:
            continue
        is_version = digits.count(".") > 1
        value = digits if is_version else float(digits) * _MAGNITUDES.get(magnitude, 1)
        if before[:3] in _MONTHS:
            figures["日"].add(value)
        elif before:
            figures[f"{before} …"].add(value)
        if unit or not before:
            figures[unit].add(value)
    return figures


def _digits(spelled: re.Match[str]) -> str:
    from cn2an import cn2an

    with suppress(ValueError, KeyError):
        # 一起, 一度 and the like seldom count anything.
        if spelled[0] != "一" or spelled.string[: spelled.start()].endswith("第"):
            return f"{cn2an(spelled[0], 'smart'):.0f}"
    return spelled[0]
