from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from service.editorial.budget import allowance
from service.editorial.quiet_hours import QuietHours

NOON = datetime(2030, 3, 4, 12, tzinfo=ZoneInfo("Asia/Shanghai"))


@given(st.integers(0, 500), st.floats(0, 1), st.floats(0, 1))
def test_the_allowance_only_grows_and_ends_at_the_budget(per_day, one, other):
    early, late = sorted((one, other))
    assert allowance(per_day, early, False) <= allowance(per_day, late, False)
    assert allowance(per_day, late, False) <= allowance(per_day, late, True) <= per_day
    assert allowance(per_day, 1, False) == per_day


@pytest.mark.parametrize("text", ["23:00-07:00", "23 - 7", "23：00～7：00", "23:00–07:00"])
def test_quiet_hours_cross_midnight(text):
    quiet = QuietHours.parse(text)
    held = [hour for hour in range(24) if quiet.holds(NOON.replace(hour=hour))]
    assert held == [*range(7), 23]
    assert quiet.hours_awake(NOON, NOON + timedelta(hours=60)) == 60 - 8 - 8 - 1
    assert quiet.share_of_day(NOON) == 5 / 16


@pytest.mark.parametrize("text", ["23:00", "25:00-07:00", "7:61-9:00", "8:00-8:00", "night"])
def test_quiet_hours_that_make_no_sense_are_refused(text):
    with pytest.raises(ValueError, match="23:00-07:00"):
        QuietHours.parse(text)
