from scrapers import Page
from scrapers.dates import read_date
from scrapers.errors import Frozen

# Three times the longest default cache, which is DailyHotApi's hour.
_MAX_AGE_SECONDS = 3 * 3600


def refuse_stale(page: Page, updated: object, extra_seconds: float = 0) -> None:
    """An aggregator whose own fetch fails serves its last list, however old."""
    if not (page.fetched and (moment := read_date(updated, page))):
        return
    limit, age = _MAX_AGE_SECONDS + extra_seconds, (page.fetched - moment).total_seconds()
    # If it is fresh by the aggregator's own clock, then ours has jumped.
    served = read_date(page.server_date, page)
    if age > limit and not (served and abs((served - moment).total_seconds()) <= limit):
        raise Frozen(age)
