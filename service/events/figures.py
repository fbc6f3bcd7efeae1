"""The numbers in a title, each with what it counts."""

import re
from collections import defaultdict

from service.common.numerals import value_of
from service.common.titles import HAN

_UNITS = "人名岁级度元年月日号天周届期季集场轮次例起代%"
_SPELLED = re.compile(rf"[零一二两三四五六七八九十百千]+(?=[万亿]?[余多]?[{_UNITS}死伤])")
# 一起 and 一度 seldom count anything, and 三四十 is a range.
_VAGUE = re.compile(r"[一百千]|[一二两三四五六七八九]{2}[十百千]?")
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
    is_ordinal = spelled[0] == "一" and spelled.string[: spelled.start()].endswith("第")
    is_vague = _VAGUE.fullmatch(spelled[0]) and not is_ordinal
    return spelled[0] if is_vague else f"{value_of(spelled[0]):.0f}"
