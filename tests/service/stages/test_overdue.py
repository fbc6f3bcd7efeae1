import pytest

from service.stages.alert.overdue import is_overdue

MINUTE, HOUR, DAY = 60, 3600, 86_400


def every(seconds, until, start=0):
    return list(range(start, until, seconds))


def by_day(days):
    return [day * DAY + at for day in range(days) for at in every(600, 22 * HOUR, 8 * HOUR)]


def minutes_until_alert(starts, minutes=None):
    last = starts[-1]
    return next(m for m in range(9000) if is_overdue(starts, last, last + m * 60 + 1, minutes))


def days_with_an_alert(starts):
    """Asks just before each pass, when the silence is longest."""
    waits = ((starts[:n], starts[n] - 1) for n in range(1, len(starts)))
    return [past[-1] // DAY for past, now in waits if is_overdue(past, past[-1], now, None)]


@pytest.mark.parametrize(("gap", "limit"), [(1, 60), (5, 60), (10, 60), (30, 90), (1440, 4320)])
def test_the_default_is_three_usual_gaps_and_at_least_an_hour(gap, limit):
    assert minutes_until_alert(every(gap * MINUTE, 200 * gap * MINUTE)) == limit


def test_a_setting_is_exact_whatever_the_habit():
    assert minutes_until_alert(by_day(5), minutes=5) == 5
    assert not is_overdue([0], 0, 100 * DAY, 0)


def test_retries_and_triggers_by_hand_do_not_shrink_the_gap():
    retried = [tick + delay for tick in every(2 * HOUR, DAY) for delay in (0, 200, 400)]
    by_hand = every(MINUTE, DAY + 20 * MINUTE, DAY)
    assert minutes_until_alert(retried + by_hand) == 360


def test_an_outage_does_not_stretch_the_gap_or_become_a_habit():
    assert minutes_until_alert(every(600, HOUR) + every(600, 4 * DAY + HOUR, 4 * DAY)) == 60


def test_a_new_schedule_soon_becomes_the_usual_one():
    assert minutes_until_alert(every(600, DAY) + every(2 * HOUR, DAY + 11 * HOUR, DAY)) == 360


def test_a_daily_scheduler_causes_one_alert():
    assert days_with_an_alert([day + s for day in every(DAY, 9 * DAY) for s in (0, 20, 40)]) == [0]


def test_nights_off_become_a_habit_that_a_trigger_by_hand_does_not_break():
    assert days_with_an_alert(sorted([*by_day(6), 4 * DAY + 2 * HOUR])) == [0, 1]


def test_a_scheduler_with_nights_off_is_still_missed_by_day():
    assert minutes_until_alert([at for at in by_day(5) if at <= 4 * DAY + 12 * HOUR]) == 60
    assert minutes_until_alert(by_day(5)) == 10 * 60 + 25  # from 21:50 until 08:15
