"""Paces a day's posts."""

_OPENING_SHARE = 0.2
_LEAST_OPENING = 3
_RESERVED_SHARE = 0.15
_RESERVE_ENDS_AT = 0.9


def allowance(per_day: int, share_of_day: float, is_breaking: bool) -> int:
    """How many posts the day may have had by now.

    A part is there from the start, and the rest comes evenly. Breaking news may run ahead of
    that by a reserve, which other news gets only at the day's end.
    """
    reserve = round(_RESERVED_SHARE * per_day)
    opening = min(per_day - reserve, max(_LEAST_OPENING, _OPENING_SHARE * per_day))
    paced = round(opening + (per_day - reserve - opening) * share_of_day)
    if is_breaking:
        return paced + reserve
    return paced + round(reserve * max(0, share_of_day - _RESERVE_ENDS_AT) / (1 - _RESERVE_ENDS_AT))
