from scrapers import Page
from scrapers.dates import read_date
from scrapers.errors import Frozen

# Three times the longest default cache, which is DailyHotApi's hour.
_MAX_AGE_SECONDS = 3 * 3600


def refuse_stale(page: Page, updated: object, extra_seconds: float = 0) -> None:
    """An aggregator whose own fetch fails serves its last list, however old."""
    if page.fetched and (moment := read_date(updated, page)):
        age = (page.fetched - moment).total_seconds()
        if age > _MAX_AGE_SECONDS + extra_seconds:
            raise Frozen(age)
