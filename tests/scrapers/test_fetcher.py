import gzip
import time
import zlib
from concurrent.futures import ThreadPoolExecutor

import pytest

from scrapers.errors import ScrapeError
from scrapers.fetcher import Fetcher, Request
from scrapers.response import MAX_BYTES
from tests.world.server import HANG_UP, Answer
from tests.world.sites import Sites

GZIP = {"Content-Encoding": "gzip"}


def fetch(sites, page, seconds=30, **options):
    return Fetcher(seconds).fetch(Request(url=sites.serve("/page", page), **options)).page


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


@pytest.mark.parametrize("header", ["Cookie", "X-Auth-Token"])
def test_a_secret_stays_with_its_site(sites, header):
    with Sites() as other:
        moved = other.serve("/moved", "news")
        sites.serve("/next", redirect(moved))
        fetch(sites, redirect("/next"), secrets={header: "a=1"})
        fetch(sites, "unasked", secrets={header: "a=1"}, moved_to=moved)
    sent = [call.headers[header] for call in sites.calls + other.calls]
    assert sent == ["a=1", "a=1", None, None]


def test_a_password_in_the_address_follows_a_move_within_the_site(sites):
    moved = sites.serve("/moved", "news")
    Fetcher(30).fetch(Request(url=sites.url.replace("//", "//me:pw@"), moved_to=moved))
    assert sites.calls[0].headers["Authorization"] == "Basic bWU6cHc="


def test_cookies_can_be_collected_first(sites):
    login = sites.serve("/login", Answer(headers={"Set-Cookie": "visitor=1"}))
    fetch(sites, "news", cookies_from=login)
    assert sites.calls[1].headers["Cookie"] == "visitor=1"


@pytest.mark.parametrize("redirected", [False, True])
def test_requests_to_one_host_are_bounded(sites, redirected):
    def slow(call):
        inside.append(call)
        counts.append(len(inside))
        time.sleep(0.2)
        inside.pop()
        return "news"

    inside, counts, fetcher = [], [], Fetcher(30)
    url = sites.serve("/page", slow)
    with Sites() as one, Sites() as two, ThreadPoolExecutor(20) as pool:
        urls = [site.serve("/old", redirect(url)) if redirected else url for site in (one, two)]
        list(pool.map(fetcher.fetch, [Request(url=url) for url in urls] * 10))
    assert 1 < max(counts) <= 6


@pytest.mark.parametrize(
    ("packing", "body"),
    [
        ("x-gzip", gzip.compress(b"news")),
        ("", gzip.compress(b"news")),
        ("deflate", zlib.compress(b"news")),
        ("deflate", zlib.compress(b"news", wbits=-15)),
        ("UTF-8", b"news"),
    ],
    ids=["x-gzip", "unannounced", "deflate", "bare-deflate", "nonsense"],
)
def test_each_spelling_of_gzip_is_read(sites, packing, body):
    assert fetch(sites, Answer(body, headers={"Content-Encoding": packing})).body == b"news"


@pytest.mark.parametrize("packing", ["br", "zstd", "gzip, br"])
def test_another_compression_is_named(sites, packing):
    with pytest.raises(ScrapeError, match=f"compressed with {packing}"):
        fetch(sites, Answer(b"\x0b\x01", headers={"Content-Encoding": packing}))
    with pytest.raises(ScrapeError, match="HTTP 404"):
        fetch(sites, Answer(b"\x0b\x01", 404, {"Content-Encoding": packing}))
