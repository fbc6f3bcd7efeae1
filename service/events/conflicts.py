"""What shows that two titles which look alike tell of different things."""

import re
from collections.abc import Set
from enum import Enum
from itertools import takewhile
from operator import eq

from service.common.titles import HAN, fold, has_chinese
from service.events.figures import figures_in
from service.events.places import places_in
from service.events.tokens import plain, tokens

_DATE_UNITS = ("年", "月", "日", "号", "期")
_WEEKDAY = re.compile(r"(?:周|星期)([一二三四五六日])|\b(mon|tues|wednes|thurs|fri|satur|sun)day")
_OPPOSITES = [
    (re.compile(one), re.compile(other))
    for one, other in (
        (
            r"涨|上调|上升|加息|升值|增长|增持|走高|高开|升温|新高|扭亏|盈利|提高"
            r"|\b(ris(e|es|ing)|rose|rais(e|es|ed)|hikes?|gains?|jumps?|soars?|surges?|up|high)\b",
            r"跌|下调|下降|降息|降价|贬值|下滑|减持|走低|低开|降温|新低|亏损|降低"
            r"|\b(falls?|fell|cuts?|lowers?|drops?|slumps?|plunges?|sinks?|down|low)\b",
        ),
        (r"男[排篮足单双团]|\bmen's", r"女[排篮足单双团]|\bwomen's"),
        (r"成功|\bsucce", r"失败|失利|\bfail"),
        (r"晋级|夺冠|\b(wins?|won)\b", r"出局|无缘|止步|\b(loses?|lost)\b"),
        (r"批准|获批|\b(approves?|passes)\b", r"否决|驳回|\b(rejects?|blocks?)\b"),
        (r"恢复|重启|开通|\b(resumes?|reopens?)\b", r"暂停|停运|关闭|\b(suspends?|closes?)\b"),
    )
]
# Headlines round large figures as they like.
_ROUNDED_FROM = 100
_ROUNDING = 0.1
_LONGEST_NAME = 4
_NEGATION = re.compile(r"(?:未(?!来)能?|没有?|不予|不会|并非|\b(?:not|never|won't) )")
_NEGATED = re.compile(rf"{_NEGATION.pattern}([{HAN}]{{2}}|[a-z]{{4}})")
_CUES = "银行|大学|中学|医院|航空|证券|保险|集团|厂|被查|落马|被双开|去世|逝世|当选"
_NAME_AND_CUE = re.compile(rf"([{HAN}]{{2}}(?={_CUES})|[金银铜铝油煤气电房猪粮](?=价))({_CUES}|价)")
# These also follow a kind, as in 电动汽车, so they mark a name only where a title opens with it.
_FIRM = re.compile(rf"^([{HAN}]{{2}})(汽车|科技|公司|酒店|食品|餐饮|药业|地产|股份|电器|手机)")
_BEFORE_A_NAME = tuple("会见 会晤 访问 任命 收购 起诉 制裁 战胜 击败 不敌 对阵 vs".split())


Conflict = Enum("Conflict", "PLACES DATES NUMBERS DIRECTIONS NAMES WORDS")
"""WORDS is the weakest: one word in place of another, which may be a name or a synonym."""


def conflict(one: str, other: str, same_list: bool = False) -> Conflict | None:
    left, right = plain(one), plain(other)
    if any(map(_differ, places_in(left), places_in(right))):
        return Conflict.PLACES
    ours, theirs = figures_in(left), figures_in(right)
    units = {unit for unit in ours.keys() & theirs.keys() if _disagree(unit, ours, theirs)}
    if units.intersection(_DATE_UNITS) or _differ(*map(_weekdays, (left, right))):
        return Conflict.DATES
    if units:
        return Conflict.NUMBERS
    if any(_differ(_sides(left, pair), _sides(right, pair)) for pair in _OPPOSITES):
        return Conflict.DIRECTIONS
    if _negates(left, right) or _negates(right, left):
        return Conflict.DIRECTIONS
    if _differ_before_a_cue(left, right) or _differ_in_capitals(one, other):
        return Conflict.NAMES
    return _swap(one, other, same_list)


def _differ(ours: Set[object], theirs: Set[object]) -> bool:
    return bool(ours and theirs) and ours.isdisjoint(theirs)


def _disagree(unit: str, *figures: dict[str, set[float | str]]) -> bool:
    def agree(one: float | str, other: float | str) -> bool:
        if isinstance(one, str) or isinstance(other, str) or one < _ROUNDED_FROM:
            return one == other
        is_name = unit in _DATE_UNITS or unit.endswith("…") or not unit
        return abs(one - other) <= (0 if is_name else _ROUNDING * max(one, other))

    ours, theirs = (found[unit] for found in figures)
    return not any(agree(one, other) for one in ours for other in theirs)


def _weekdays(text: str) -> set[str]:
    return {"".join(day) for day in _WEEKDAY.findall(text)}


def _sides(text: str, opposites: tuple[re.Pattern[str], ...]) -> set[int]:
    return {side for side, words in enumerate(opposites) if words.search(text)}


def _negates(text: str, other: str) -> bool:
    return any(act in other for act in _NEGATED.findall(text)) and not _NEGATION.search(other)


def _differ_before_a_cue(*texts: str) -> bool:
    """Each has its own name before 银行, say, or before 去世."""
    left, right = (
        {cue: name for name, cue in (*_NAME_AND_CUE.findall(text), *_FIRM.findall(text))}
        for text in texts
    )
    return any(
        left[cue] not in texts[1] and right[cue] not in texts[0]
        for cue in left.keys() & right.keys()
    )


def _swap(one: str, other: str, same_list: bool) -> Conflict | None:
    """One sentence, with one name in place of another."""
    left, right = ([token for token in tokens(title) if token] for title in (one, other))
    head = _shared_start(left, right)
    tail = _shared_start(left[head:][::-1], right[head:][::-1])
    ours, theirs = (side[head : len(side) - tail] for side in (left, right))
    lengths = range(1, _LONGEST_NAME + 1)
    # Names may share a character; the same characters in another order are a rewording.
    is_reworded = 2 * len(set(ours) & set(theirs)) >= min(len(ours), len(theirs))
    if head + tail < 2 or len(ours) not in lengths or len(theirs) not in lengths or is_reworded:
        return None
    if not head:
        is_speaker = all(":" in plain(title) for title in (one, other))  # who may have two names
        return None if is_speaker else Conflict.WORDS
    if "".join(left[:head]).endswith(_BEFORE_A_NAME):
        return Conflict.NAMES
    # Further in it is mostly a synonym, and at the end nearly always.
    is_swap = len(ours) == len(theirs) and (same_list if len(ours) == 1 else tail >= 2)
    return Conflict.WORDS if is_swap else None


def _shared_start(left: list[str], right: list[str]) -> int:
    return sum(takewhile(bool, map(eq, left, right)))


def _differ_in_capitals(one: str, other: str) -> bool:
    """Each title has a capitalised word that the other lacks."""

    def has_own_name(title: str, beside: str) -> bool:
        words = re.findall(r"[A-Za-z]{3,}", title)
        if not has_chinese(title) and sum(word.islower() for word in words) < 2:
            return False  # in Title Case, a capital marks nothing
        return any(not word.islower() and fold(word)[:4] not in fold(beside) for word in words)

    return has_own_name(one, other) and has_own_name(other, one)
