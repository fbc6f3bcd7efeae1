"""Whether the evidence bears out a date or time."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from service.grounding.dates import Moment, fields_of

Fields = dict[str, int]
# Half a year either way, the nearest days first.
_OFFSETS = sorted(range(-183, 184), key=abs)
_YEAR_ON_YEAR = re.compile(r"同比|year[ -]on[ -]year|year[ -]over[ -]year|a year (?:ago|earlier)")


def known_moments(moments: Sequence[Moment], text: str, written: date) -> Iterator[Fields]:
    """All that a text's moments say, with what a reader would fill in from the day of writing."""
    month: Fields = {}
    for fields in (moment.fields for moment in moments):
        yield {"minute": 0} | fields if "hour" in fields else fields
        if "month" in fields:
            yield {"quarter": (fields["month"] + 2) // 3}
            month = {name: fields[name] for name in ("year", "month") if name in fields}
        if "day" in fields:
            # 25日 is in the month last named, or near the day of writing.
            yield from _nearest(month | fields, written)
            yield from _nearest(fields, written)
        elif "month" in fields:
            yield {"year": written.year} | fields
            yield from _nearest(fields, written)
        elif "weekday" in fields:
            week = (fields_of(written + timedelta(days)) for days in range(-6, 7))
            yield from (day for day in week if day["weekday"] == fields["weekday"])
    if _YEAR_ON_YEAR.search(text):
        yield {"year": written.year - 1}
    if "环比" in text:
        yield {"month": (written.month - 2) % 12 + 1}


def unsupported_moments(
    claims: Sequence[Moment], known: Sequence[Fields], today: date
) -> Iterator[str]:
    # What is on a hot list is taken to be today's, unless the evidence names some day.
    now = fields_of(today)
    if any("day" in fields for fields in known):
        now = {"year": today.year}
    for claim in claims:
        if not any(claim.fields.items() <= fields.items() for fields in known):
            is_now = claim.fields in (now, {"year": today.year}, {"month": today.month})
            if not is_now or ("day" in claim.fields and re.search(r"\d", claim.text)):
                yield claim.text


def _nearest(fields: Fields, written: date) -> Iterator[Fields]:
    """The day near `written` that fits, and the one in its year."""
    days = (fields_of(written + timedelta(offset)) for offset in _OFFSETS)
    if day := next((day for day in days if fields.items() <= day.items()), None):
        yield day if "day" in fields else {"year": day["year"]} | fields
    if "month" in fields:
        yield {"year": written.year} | fields
