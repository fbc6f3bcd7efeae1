from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrapers import Page
from scrapers.dates import read_date

NOON = datetime(2030, 3, 4, 12, tzinfo=UTC)
PAGE = Page(b"", fetched=NOON.replace(minute=7), zone=ZoneInfo("Asia/Shanghai"))


@pytest.mark.parametrize(
    "written",
    [
        "Mon, 04 Mar 2030 12:00:00 GMT",
        "Mon, 04 Mar 30 07:00:00 EST",
        "Mon, 04 Mar 2030 20:00:00 CST",
        "Mon Mar 04 2030 20:00:00 GMT+0800 (CST)",
        "Mon Mar 04 2030 20:00:00 GMT+0800 (中国标准时间)",
        "星期一, 04 Mar 2030 20:00:00 +0800",
        "Mo, 04 Mär 2030 13:00:00 +0100",
        "Montag, 4. März 2030 um 20:00 Uhr",
        "周一, 04 3月 2030 20:00:00 +0800",
        "星期一, 04 三月 2030 20:00:00 +0800",
        "月, 04 3月 2030 21:00:00 +0900",
        "월, 04 3월 2030 21:00:00 +0900",
        "lun., 04 mars 2030 13:00:00 +0100",
        "lunes, 4 de marzo de 2030 20:00",
        "Пн, 04 мар 2030 15:00:00 +0300",
        "Th 2, 04 Thg 3 2030 19:00:00 +0700",
        "maart 4, 2030 20:00",
        "March 4, 2030 at 8:00 PM",
        "4 March 2030 8pm",
        "2030-03-04T12:00:00.000Z",
        "2030-03-04 20:00:00",
        "2030/3/4 20:00",
        "2030年3月4日 20:00",
        "2030年03月04日 周一 20时00分",
        "发布于 2030-03-04 20:00",
        "2030年3月4日 下午8:00",
        "7分钟前",
        1_898_856_000,
        "1898856000000",
    ],
)
def test_each_way_to_write_a_moment(written):
    assert read_date(written, PAGE) == NOON


def test_a_weekday_is_not_taken_for_a_month():
    assert read_date("mar, 05 feb 2030 12:00:00 +0000", PAGE) == NOON.replace(month=2, day=5)


def test_a_month_that_languages_disagree_on_is_no_date():
    assert read_date("04 listopad 2030 12:00:00 +0000", PAGE) is None


def test_cst_is_chicagos_outside_china():
    assert read_date("Mon, 04 Mar 2030 06:00:00 CST", Page(b"")) == NOON


@pytest.mark.parametrize(
    "written",
    ["", None, 0, "soon", "03-04", "2030-13-45", "Invalid Date", "Thu, 01 Jan 1970 00:00:00 GMT"],
)
def test_anything_else_is_no_date(written):
    assert read_date(written, PAGE) is None


@given(st.text("0123456789 -:+/.TZ年月日天前GMTe"))
def test_any_text_gives_a_usable_moment_or_none(written):
    moment = read_date(written, PAGE)
    assert moment is None or moment.astimezone(PAGE.zone).isoformat()
