"""Finds the dates and times in a text."""

import re
from dataclasses import dataclass
from datetime import date, timedelta

from service.common.numerals import ORDINALS, value_of
from service.common.words import END, START, any_of
from service.grounding.fates import FATE
from service.grounding.units import UNIT

MONTHS = (
    "january february march april may june july august september october november december"
).split()
WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()


def _offsets(*groups: str) -> dict[str, int]:
    """The middle group means now."""
    return {
        word.replace("_", " "): offset
        for offset, words in enumerate(groups, -(len(groups) // 2))
        for word in words.split()
    }


_DAYS = _offsets(
    "前天",
    "昨天 昨日 昨晚 昨夜 昨晨 yesterday last_night",
    "今天 今日 今晚 今夜 今晨 今早 today tonight this_morning",
    "明天 明日 明晚 明早 tomorrow",
    "后天",
)
_MONTHS = _offsets("上月 上个月 last_month", "本月 这个月 this_month", "下月 下个月 next_month")
_YEARS = _offsets("去年 上年 last_year", "今年 this_year", "明年 next_year")

_N = r"(?:(?<![\d.])\d\d?(?!\d)|[一二两三四五六七八九十零]{1,3})"
_TO = "[-–—~至到、和]"
_MONTH = any_of([*MONTHS, *(month[:3] for month in MONTHS), "sept"])
_DAY = rf"(?<![\d.,:])[0-3]?\d(?:st|nd|rd|th)?(?![\da-z]|[.,:]\d| ?{UNIT}| ?(?:{FATE}))"
_YEAR = r"(?<![\d.$¥€£])(?<!\d,)(?:19|20)\d\d(?!\d|\.\d)"
_PERIOD = "凌晨|清晨|早上|早晨|上午|中午|下午|傍晚|晚上|晚间|夜间|夜里|深夜|晚|早"
# Not the 前天 of 目前天气.
_APART = (
    "(?!(?<=[目当此之以提])前|(?<=[之以此最随])后|(?<=如)今|(?<=[说表证声文昆])明|(?<=[过失])去)"
)
_LIMITS = {"month": 12, "day": 31, "hour": 11}
_PATTERNS = [
    re.compile(pattern)
    for pattern in (
        r"(?<!\d)(?P<year>(?:19|20)\d\d)[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?!\d)",
        rf"(?:(?P<year>{_YEAR} ?年|[一二][九〇零].{{2}}年|[去今明]年) ?)?"
        rf"(?P<month>{_N}(?= ?月|{_TO}\d\d?月)|[上本下]个?(?=月))(?: ?月份?)?"
        rf"(?: ?(?P<day>{_N})(?: ?[日号]|(?={_TO}\d\d?[日号])))?",
        rf"(?P<day>{_DAY}) (?:of )?(?P<month>{_MONTH})(?:,? (?P<year>{_YEAR}))?",
        rf"(?P<month>{_MONTH})\.? (?P<day>{_DAY})(?:(?:-| to | and )(?P<last>{_DAY}))?"
        rf"(?:,? (?P<year>{_YEAR}))?",
        rf"(?P<month>{_MONTH}) (?P<year>{_YEAR}|{any_of(list(_YEARS))})",
        # "May" and "march" are verbs too.
        rf"(?P<month>{any_of([m for m in MONTHS if m not in ('may', 'march')])}"
        rf"|(?:(?<=\bin )|(?<=since )|(?<=until )|(?<=\bby )|(?<=from )){any_of('may march')})",
        rf"(?P<span>(?:暂停|拘留|行拘|处以|为期|连续|期限|停业|停产|公示)[^,。至到于从自\d]{{0,8}})?"
        rf"(?<![\d.第])(?P<day>[0-3]?\d)(?: ?日(?![内元均])|(?={_TO}\d\d?日))",
        rf"(?P<year>{_YEAR} ?财?年|[一二][九〇零][〇零一二三四五六七八九]{{2}}年"
        rf"|(?!2000){_YEAR}(?![多余万亿]|[ -]?{UNIT}| ?(?:{FATE}))|{_APART}{any_of(list(_YEARS))})",
        rf"(?P<month>{any_of(list(_MONTHS))})",
        rf"{_APART}(?P<relative>{any_of(list(_DAYS))})(?!头条|'s|’s)",
        r"(?:(?<![\d一两三四])周|星期|礼拜)(?P<weekday>[一二三四五六日天])(?![度次个名])",
        rf"(?P<weekday>{any_of(WEEKDAYS)})",
        r"(?<!前)第?(?P<quarter>[一二三四1-4])季度",
        rf"{START}q(?P<quarter>[1-4])(?!\d)",
        rf"(?P<quarter>{any_of(ORDINALS[:4])})[ -]quarter",
        rf"(?<![\d.])(?P<hour>[01]?\d)(?:[:.](?P<minute>\d\d))? ?(?P<period>[ap])\.?m{END}",
        rf"(?:(?P<period>{_PERIOD}) ?)?(?<![\d:])(?P<hour>[0-2]?\d):(?P<minute>[0-5]\d)"
        r"(?::\d\d)?(?!\d)",
        # Without the part of the day, a spelled 点 or 时 is seldom a time: 一时, 三点意见.
        rf"(?:(?P<period>{_PERIOD}) ?|(?<![\d.涨跌比:-])(?=\d|[零十]))(?P<hour>{_N}) ?[时点]"
        rf"(?![一二三四五六七八九][万亿]|方案|计划|意见|建议|共识)"
        rf"(?:(?P<minute>{_N}) ?分|(?P<half>半))?",
        rf"(?P<period>{any_of('midnight noon')})",
    )
]


@dataclass(frozen=True)
class Moment:
    text: str
    fields: dict[str, int]
    """As many as are stated of: year, month, day, weekday, quarter, hour, minute, pm."""
    start: int = 0


def moments_in(text: str, today: date) -> tuple[list[Moment], str]:
    """Those of a plain text written on `today`, in order, and the text with them blanked out."""
    found: list[Moment] = []

    def take(match: re.Match[str]) -> str:
        groups = {name: words for name, words in match.groupdict().items() if words}
        fields = _clock(groups) if "period" in match.re.groupindex else _calendar(groups, today)
        # 拘留15日 is a length of time.
        if "span" in groups or any(fields.get(name, 0) > most for name, most in _LIMITS.items()):
            return match[0]
        found.append(Moment(match[0], fields, match.start()))
        if "last" in groups:
            found.append(Moment(match[0], fields | {"day": _number(groups["last"])}, match.start()))
        return "_" * len(match[0])

    for pattern in _PATTERNS:
        text = pattern.sub(take, text)
    return sorted(found, key=lambda moment: moment.start), text


def fields_of(day: date) -> dict[str, int]:
    return {"year": day.year, "month": day.month, "day": day.day, "weekday": day.weekday()}


def _calendar(groups: dict[str, str], today: date) -> dict[str, int]:
    if word := groups.get("relative"):
        return fields_of(today + timedelta(_DAYS[word]))
    if word := groups.get("weekday"):
        index = WEEKDAYS.index(word) if word.isascii() else min("一二三四五六日天".index(word), 6)
        return {"weekday": index}
    fields = {name: _number(word) for name, word in groups.items() if name in ("day", "quarter")}
    if word := groups.get("year"):
        fields["year"] = today.year + _YEARS[word] if word in _YEARS else _number(word)
    if word := groups.get("month"):
        offset = _MONTHS.get(word, _MONTHS.get(f"{word}月"))
        named = [at for at, month in enumerate(MONTHS, 1) if month.startswith(word)]
        if offset is not None:
            fields["month"] = (today.month + offset - 1) % 12 + 1
        else:
            fields["month"] = named[0] if named else _number(word)
    return fields


def _clock(groups: dict[str, str]) -> dict[str, int]:
    period = groups.get("period", "")
    hour = _number(groups.get("hour", "12"))
    fields = {"hour": hour % 12 if hour <= 24 else hour}
    if "minute" in groups or "half" in groups:
        fields["minute"] = _number(groups.get("minute", "30"))
    if hour in (0, 24) or period == "midnight" or (hour == 12 and "晚" in period):
        fields["pm"] = 0
    elif period not in ("", "中午", "夜间", "夜里", "深夜") or hour > 12:
        fields["pm"] = int(hour > 12 or period in ("p", "noon", "下午") or "晚" in period)
    elif not period:
        # A bare hour is on the 24-hour clock.
        fields["pm"] = int(hour == 12)
    return fields


def _number(words: str) -> int:
    return int(value_of(words))
