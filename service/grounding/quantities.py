"""Finds the numbers in a text, each with its unit and hedge."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import Decimal

from service.common.numerals import NUMERAL, ORDINALS, value_of
from service.common.titles import HAN, STOP_WORDS
from service.common.words import END, START, any_of
from service.grounding.fates import FATE, fates_of
from service.grounding.units import CURRENCY, UNIT, UNITS, Unit

_HEDGES = {
    word.replace("_", " "): hedge
    for hedge, words in {
        "about": "约 约为 约有 约合 大约 大概 左右 上下 about around roughly some approximately"
        " estimated",
        "over": "超 超过 逾 至少 不低于 不少于 过 上 突破 高于 多 余 几 以上 +"
        " over more_than at_least above exceeded exceeding topped",
        "under": "近 接近 将近 不到 不足 不超 不超过 低于 以下 以内 nearly almost under less_than"
        " fewer_than close_to up_to",
    }.items()
    for word in words.split()
}
_IDIOMS = any_of(
    "一些 一度 一起 一点 一时 一块 一条龙 一次性 一成不变 一分为二 十分 十足 十字 万一 万万 一一"
    " 第一时间 第三方 三三两两 千千万万 千家万户 百分百 百分之百 零部件 零件 零点 二次 四处 四周"
    " 两头 三十而立 九成新 十一假期 十一黄金周 双十一 四分五裂 五一 七七八八 万人空巷 一系列"
    " 上万一 数十年如一日 第二天 third-party one-off 无一"
)
_BEFORE = any_of([word for word in _HEDGES if word not in "多 余 几 上 过 + 以上 左右".split()])
# Rewritten in the forms that the pattern below reads.
_REWRITTEN: dict[str, str | Callable[[re.Match[str]], str]] = {
    r"(\d)([秒米])(\d\d)(?![\d.%年月日个人名米秒])": r"\1.\3\2",
    r"(?<![a-z])(?:iv|i{1,3})(?=级)": lambda roman: str(4 if "v" in roman[0] else len(roman[0])),
    r"\b(?:a|one)[ -]quarter\b(?! of an hour| ago| earlier)": "25%",
    r"\ba (?=(?:third|fifth|tenth)(?: of|\W*$))": "one ",
    r"(?<=\d)m(?= (?:param|user|download|people|view))": " million",
    r"(?<![\d/.])([1-9])/([2-9])(?![\d/])": r"\2分之\1",
    r"过半(?![个年月天小])": "超过50%",
    r"一半|半数|(?<=[近超])半(?![个年月天小])": "50%",
    r"(?<!first )(?<!second )half(?= of| the)": "50%",
    r"(?<![\d一二两三四五六七八九十]个)半个?小时|half an hour": "30分钟",
}
_PARTS = "third|fifth|tenth"
_QUANTITY = re.compile(
    rf"(?P<idiom>{_IDIOMS}(?!钟)|{START}no[ -]one{END})"
    # Digits that follow a letter are part of a name, such as C919. So is a stock code.
    r"|(?!rmb|usd|m\d\.|v\d)[a-z](?P<label>\d[\d.]*)|\d{5,6}\.(?:s[hz]|bj|hk)"
    rf"|(?:(?P<before>{_BEFORE}) ?)?(?P<minus>零下|minus |(?<![a-z\d%°度])[-−])?(?P<rank>第)?"
    rf"(?:(?P<currency>{CURRENCY}) ?)?(?:(?P<whole>[百千二三四五六七八九十2-9])分之)?"
    rf"(?P<numeral>{NUMERAL})(?(currency)(?P<large>[mb]{END})?)(?:st|nd|rd|th)?"
    rf"(?:(?: in |[ -](?=(?:{_PARTS})s?{END}))(?P<parts>{_PARTS}|ten|five|four|three)s?{END})?"
    rf"(?P<more>个?[多余几+])?(?P<half>个半)?(?:[ -]?(?P<unit>{UNIT}))?"
    rf"(?P<after>左右|上下|以上|以下|以内|半)?"
)
_RANGE = re.compile(r" ?(?:[-–—~至到]|to|and|or) ?")
_NOUN = re.compile(rf"[{HAN}]{{0,4}}(?: ?[a-z-]+){{0,2}}")
_FATE = re.compile(FATE)


@dataclass(frozen=True)
class Quantity:
    text: str
    value: Decimal
    unit: Unit
    hedge: str = ""
    """`about`, `over` or `under`; `some` for 数百 and "hundreds"."""
    noun: frozenset[str] = frozenset()
    """The characters or words that follow it."""
    fates: tuple[str, ...] = ()
    casual: bool = False
    """Spelled so that it may be no figure at all, like 一名男子, 三亚 or "the two"."""
    span: tuple[int, int] = (0, 0)


def with_figures(text: str) -> str:
    for words, figure in _REWRITTEN.items():
        text = re.sub(words, figure, text)
    return text


def quantities_in(text: str) -> list[Quantity]:
    """The text is plain, `with_figures`, and its dates are blanked out."""
    matches = [match for match in _QUANTITY.finditer(text) if match["numeral"]]
    found = [_quantity(match) for match in matches]
    for at in range(len(found) - 1):
        if not matches[at]["unit"] and _RANGE.fullmatch(
            text, matches[at].end(), matches[at + 1].start()
        ):
            found[at] = _start_of_range(found[at], found[at + 1], matches[at + 1]["numeral"])
    counts = [at for at, quantity in enumerate(found) if _may_count_people(quantity, text)]
    for at, fates in zip(counts, fates_of(text, [found[at].span for at in counts]), strict=True):
        found[at] = replace(found[at], fates=fates)
    return found


def _quantity(match: re.Match[str]) -> Quantity:
    numeral = match["numeral"]
    value = value_of(numeral + (match["large"] or ""))
    unit = UNITS.get(match["currency"] or match["unit"], Unit())
    if whole := match["whole"] or match["parts"]:
        value, unit = Decimal(round(value * 1000 / value_of(whole))) / 10, UNITS["%"]
    if match["half"] or (match["after"] == "半" and unit.size):
        value += Decimal("0.5")
    if match["minus"] and unit.kind == "degree":
        value = -value
    text = match.string
    words = _NOUN.findall(text[match.end() : match.end() + 40])[0]
    noun = frozenset(re.findall(rf"[{HAN}]|[a-z]+", words)) - STOP_WORDS - set("的和在已被")
    casual = _is_casual(match, value, unit)
    return Quantity(match[0], value, unit, _hedge(match), noun, (), casual, match.span())


def _hedge(match: re.Match[str]) -> str:
    numeral = match["numeral"]
    if numeral[0] in "数几" or numeral.endswith("s"):
        return "some"
    words = (match["before"], *numeral, *(match["more"] or ""), match["after"])
    return next((_HEDGES[word] for word in words if word in _HEDGES), "")


def _is_casual(match: re.Match[str], value: Decimal, unit: Unit) -> bool:
    numeral = match["numeral"]
    if numeral[0].isdecimal() or match["whole"] or match["parts"]:
        return False
    if value == 1 or numeral == "second":
        return True
    # A writer counts the few things that the evidence only lists, or rounds a ratio. 两度 is twice.
    if value <= 5 and (not unit.size or match["unit"] in ("度", "倍")):
        return True
    is_word = numeral.isascii() and numeral not in ORDINALS
    return not (unit.kind or match["rank"] or is_word or value > 10)


def _start_of_range(start: Quantity, end: Quantity, numeral: str) -> Quantity:
    """In 3至5万元, the 3 shares the magnitude and unit of the 5."""
    digits = re.match(r"[\d.]*", numeral)
    figure = value_of(digits[0]) if digits else 0
    scale = end.value / figure if start.value < figure else 1
    unit = start.unit if start.unit.kind else end.unit
    return replace(start, value=start.value * scale, unit=unit, noun=end.noun)


def _may_count_people(quantity: Quantity, text: str) -> bool:
    if quantity.unit.kind or quantity.text.startswith("第"):
        return quantity.unit.kind in ("people", "cases") or quantity.text[-1] in "个条"
    # Without a unit, Chinese counts people only as in 3死2伤 or 死亡人数升至3.
    following = text[quantity.span[1] : quantity.span[1] + 4]
    if re.match(f"[{HAN}]", following):
        # 三亚1人死亡 counts one.
        return bool((_FATE.match if quantity.casual else _FATE.search)(following))
    return quantity.value == int(quantity.value) and quantity.text not in ORDINALS
