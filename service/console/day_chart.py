"""The geometry of a word's events by day. Pure.

Widths are percentages and heights are pixels, so that a narrow screen does not shrink the text.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

from service.query.trend import Day

_TALLEST, _SHORTEST = 120, 3
# What a phone has room for, side by side.
_MOST_DATES, _MOST_FIGURES = 7, 16


@dataclass(frozen=True)
class Bar:
    day: Day
    middle: float
    height: int
    has_date: bool
    has_figure: bool


@dataclass(frozen=True)
class DayChart:
    day_width: float
    bars: list[Bar]


def day_chart_of(days: Sequence[Day]) -> DayChart | None:
    if not days:
        return None
    places = max(len(days), _MOST_DATES)  # or a single day would fill the width
    peak = max(days, key=lambda day: day.events)
    bars = [
        Bar(
            day,
            middle=round(100 * (number + 0.5) / places, 3),
            height=day.events and max(_SHORTEST, _TALLEST * day.events // peak.events),
            has_date=(len(days) - 1 - number) % ceil(places / _MOST_DATES) == 0,
            has_figure=places <= _MOST_FIGURES or day is peak,
        )
        for number, day in enumerate(days)
    ]
    return DayChart(100 / places, bars)
