import gzip

import pytest

from scrapers._errors import ScrapeError
from scrapers._fetcher import MAX_BYTES, Fetcher
from scrapers._scraper import Route
from tests.world.server import HANG_UP, Answer
from tests.world.sites import Sites

GZIP = {"Content-Encoding": "gzip"}


def fetch(sites, page, seconds=30, **options):
    return Fetcher(seconds, **options).fetch(Route("test", sites.serve("/page", page)))


def redirect(to, status=302):
    return Answer(status=status, headers={"Location": to})


@pytest.mark.parametrize("fault", [Answer(status=503), HANG_UP])
def test_a_passing_fault_is_retried(sites, fault):
    answers = iter([fault, Answer(gzip.compress(b"news"), headers=GZIP)])
    assert fetch(sites, lambda call: next(answers)).body == b"news"


@pytest.mark.parametrize(
    ("status", "cause", "calls"),
    [(500, "HTTP 500", 3), (404, "HTTP 404", 1), (403, "blocked", 1), (429, "rate-limited", 1)],
)
def test_retries_are_bounded_and_only_where_they_can_help(sites, status, cause, calls):
    with pytest.raises(ScrapeError, match=cause):
        fetch(sites, Answer(status=status))
    assert len(sites.calls) == calls


def test_a_slow_drip_ends_by_the_wall_clock(sites):
    with pytest.raises(ScrapeError, match="timed out"):
        fetch(sites, Answer(sites.drip()), seconds=0.3)


@pytest.mark.parametrize(("pack", "headers"), [(bytes, {}), (gzip.compress, GZIP)])
def test_a_response_is_capped_after_decompression(sites, pack, headers):
    assert len(fetch(sites, Answer(pack(bytes(MAX_BYTES)), headers=headers)).body) == MAX_BYTES
    with pytest.raises(ScrapeError, match="larger than 10 MB"):
        fetch(sites, Answer(pack(bytes(MAX_BYTES + 1)), headers=headers))


def test_redirects_are_bounded(sites):
    with pytest.raises(ScrapeError, match="more than 5 redirects"):
        fetch(sites, redirect("/page"))


def test_a_cookie_stays_with_its_site(sites):
    with Sites() as other:
        fetch(sites, redirect(other.serve("/moved", "news")), cookie="SUB=1")
    assert [call.headers["Cookie"] for call in sites.calls + other.calls] == ["SUB=1", None]
