import hashlib
import time
from dataclasses import replace
from email.utils import formatdate

import pytest

from service.config.sources import SourceSettings
from service.store.protocol import StoreError
from service.store.sources import CHECKPOINTS, checkpoint_id
from tests.world.server import Answer
from tests.world.sites import Sites, rss

MODIFIED = "Mon, 04 Mar 2030 12:00:00 GMT"


def entry(number, **fields):
    return {"title": f"Note {number}", "link": f"https://blog.example/{number}", **fields}


def conditional(*numbers, sent="ETag", asked="If-None-Match"):
    def answer(call):
        if call.headers[asked] == version:
            return Answer(status=304)
        return Answer(rss(*map(entry, numbers)), headers={sent: version})

    version = f'"{numbers}"' if sent == "ETag" else MODIFIED
    return answer


def moved(to, status=301):
    return Answer(status=status, headers={"Location": to})


def paths(world):
    return [call.path for call in world.sites.calls]


@pytest.mark.parametrize(
    "page",
    [
        conditional(1),
        conditional(1, sent="Last-Modified", asked="If-Modified-Since"),
        rss(entry(1)),
    ],
    ids=["etag", "last-modified", "same-body"],
)
def test_an_unchanged_feed_is_not_parsed_again(world, monkeypatch, page):
    world.source("blog", "feed", page)
    world.run()
    monkeypatch.delattr("scrapers.visit.isolated")
    report = world.run()
    assert (report.status, report.outputs["scraped"]) == ("succeeded", 1)
    headers = world.sites.calls[1].headers
    assert bool(headers["If-None-Match"] or headers["If-Modified-Since"]) == callable(page)


@pytest.mark.parametrize("quiet", [conditional(1), Answer(status=404)], ids=["304", "down"])
def test_a_feed_that_is_quiet_for_ten_days_posts_only_its_new_entry(world, quiet):
    world.source("blog", "feed", conditional(1))
    world.run()
    world.source("blog", "feed", quiet)
    for _ in range(5):
        world.run(hours_later=48)
    world.source("blog", "feed", conditional(2, 1))
    world.run()
    assert world.telegram.headlines() == ["Note 1", "Note 2"]


def test_an_entry_that_stays_in_a_changing_feed_is_not_sent_again(world):
    for number in range(2, 7):
        world.feed(entry(number), entry(1))
        world.run(hours_later=4 * 24)
    assert sorted(world.telegram.headlines()) == [f"Note {number}" for number in range(1, 7)]


def test_a_wiped_store_reads_an_unchanged_feed_as_a_first_pass(world):
    world.source("blog", "feed", conditional(*range(200)))
    world.run()
    (world.folder / "store.db").unlink()
    assert [world.run().outputs["posted"] for _ in range(2)] == [3, 0]


def test_validators_are_kept_only_with_the_items(world, monkeypatch):
    def fail(*_):
        raise StoreError("gone")

    world.source("blog", "feed", conditional(1))
    with monkeypatch.context() as patch:
        patch.setattr("service.pipeline.execution.merge", fail)
        assert world.run().status == "failed"
    world.run(dry_run=True)
    assert world.run().outputs["posted"] == 1


@pytest.mark.parametrize("status", [429, 503])
@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_honoured(world, status, as_date):
    wait = formatdate(time.time() + 3600, usegmt=True) if as_date else "3600"
    world.source("blog", "feed", Answer(status=status, headers={"Retry-After": wait}))
    world.run()
    world.feed(entry(1))
    assert "rate-limited" in world.run(hours_later=0.9).error
    assert len(world.sites.calls) == 1
    assert world.run(hours_later=0.2).outputs["posted"] == 1


@pytest.mark.parametrize(
    ("status", "second"), [(301, ["/new"]), (308, ["/new"]), (302, ["/blog", "/new"])]
)
def test_only_a_permanent_redirect_is_remembered(world, status, second):
    world.source("blog", "feed", moved(world.sites.serve("/new", rss(entry(1))), status))
    world.run()
    world.run()
    assert paths(world) == ["/blog", "/new", *second]


def test_a_remembered_address_that_dies_gives_way_to_the_configured_one(world):
    world.source("blog", "feed", moved(world.sites.serve("/new", rss(entry(1)))))
    world.run()
    del world.sites.pages["/new"]
    world.feed(entry(2), entry(1))
    assert world.run().outputs["posted"] == 1


def test_a_page_leads_to_the_feed_that_it_declares(world):
    links = "".join(
        f'<link rel="Alternate" type="application/rss+xml" href="{href}">'
        for href in ("/comments.xml", "posts.xml")
    )
    world.source("blog", "feed", f"<html><head>{links}</head></html>")
    world.sites.serve("/posts.xml", rss(entry(1)))
    assert [world.run().outputs["posted"] for _ in range(2)] == [1, 0]
    assert paths(world) == ["/blog", "/posts.xml", "/posts.xml"]


def test_a_home_page_that_declares_none_is_asked_for_the_usual_ones(world):
    world.settings["sources"] = [{"kind": "feed", "url": world.sites.serve("/", "<p>Home</p>")}]
    assert "not a feed" in world.run().error
    world.sites.serve("/atom.xml", rss(entry(1)))
    assert world.run().outputs["posted"] == 1


def test_old_entries_expire_with_a_reason_and_undated_ones_do_not(world):
    # The world's clock is 20:00 in the default zone, which is also that of these dates.
    fresh, stale = entry(1, pubDate="2030-03-04 18:30"), entry(2, pubDate="2030-03-04 17:30")
    world.feed(fresh, stale, entry(3), max_age_hours=2)
    world.run()
    assert world.telegram.headlines() == ["Note 1", "Note 3"]
    assert world.outcomes("Note 2") == ["expired"]


def test_an_undeclared_encoding_can_be_set(world):
    body = rss({"title": "潮汐表更新"}).decode().partition("?>")[2].encode("gbk")
    world.source("blog", "feed", body, encoding="GBK")
    world.run()
    assert world.telegram.headlines() == ["潮汐表更新"]


def test_a_source_past_a_limit_fails_alone(world):
    world.feed(entry(1))
    world.feed(entry(2, description="tide " * 30_000), name="archive", max_megabytes=0.1)
    report = world.run()
    assert (report.status, report.outputs["posted"]) == ("partial-succeeded", 1)
    assert (
        "archive: the response is larger than 0.1 MB: raise the source's `max_megabytes`"
        in report.error
    )


def test_rsshub_instances_are_tried_in_order_each_with_its_own_code(world):
    code = hashlib.md5(b"/notes/newsecond-key").hexdigest()
    with Sites() as first:
        world.settings["aggregators"] = [
            {"kind": "rsshub", "url": first.url},
            {"kind": "rsshub", "url": world.sites.url, "access_key": "second-key"},
        ]
        world.settings["sources"] = [{"kind": "rsshub", "url": "rsshub://notes/new?limit=5"}]
        first.serve("/notes/new", rss(entry(1)))
        world.run()
        first.pages.clear()
        world.sites.serve("/notes/new", rss(entry(2), entry(1)))
        world.run()
    assert [call.query for call in world.sites.calls] == [{"limit": "5", "code": code}]
    assert world.telegram.headlines() == ["Note 1", "Note 2"]


def test_a_feed_can_be_read_as_a_ranking(world):
    world.feed(entry(1), entry(2), ranked=True, top=1)
    world.run()
    [post] = world.telegram.posts
    assert "blog #1" in post.text


@pytest.mark.parametrize("links", [["/1", "2", "?p=3"], ["/news"] * 3], ids=["own", "shared"])
def test_relative_links_are_not_new_on_another_host(world, links):
    entries = [entry(number, link=link) for number, link in enumerate(links)]
    world.feed(*entries)
    world.run()
    with Sites() as other:
        feed = rss(entry(9, link="/9"), *entries)
        world.source("blog", "feed", moved(other.serve("/new/feed", feed)))
        assert world.run().outputs["new"] == 1
    assert world.telegram.headlines() == ["Note 0", "Note 1", "Note 2", "Note 9"]
    assert f"{other.url}/9" in str(world.telegram.calls[-1].form)


def home(world, *feeds):
    """A source at a page that declares the feeds, each given as its link's attributes."""
    links = "".join(f'<link rel="alternate" type="application/rss+xml" {feed}>' for feed in feeds)
    world.source("blog", "feed", f"<html><head>{links}</head></html>")


@pytest.mark.parametrize("fault", [Answer(status=502), Answer(status=404), moved("/blog", 302)])
def test_a_fault_does_not_turn_a_discovered_feed_into_another(world, fault):
    home(world, 'href="/posts"', 'href="/podcast"')
    world.sites.serve("/podcast", rss(entry(9)))
    statuses = []
    for answer in (rss(entry(1)), fault, rss(entry(2), entry(1))):
        world.sites.serve("/posts", answer)
        statuses.append(world.run().status)
    assert statuses == ["succeeded", "failed", "succeeded"]
    assert world.telegram.headlines() == ["Note 1", "Note 2"]


@pytest.mark.parametrize(("status", "posted"), [(404, 1), (410, 1), (200, 1), (502, 0), (403, 0)])
def test_only_a_lost_feed_is_looked_for_again(world, status, posted):
    home(world, 'href="/old"')
    world.sites.pages |= {"/old": rss(entry(1)), "/new": rss(entry(2), entry(1))}
    world.run()
    home(world, 'href="/new"')
    world.sites.serve("/old", Answer("<p>Sorry</p>", status))
    assert world.run().outputs["posted"] == posted


def test_an_address_that_has_served_a_feed_leads_to_no_other(world):
    world.feed(entry(1))
    world.run()
    world.sites.pages |= {"/": "<p>Home</p>", "/feed": rss(entry(9)), "/blog": moved("/", 302)}
    assert "not a feed" in world.run().error
    world.feed(entry(2), entry(1))
    world.run()
    assert world.telegram.headlines() == ["Note 1", "Note 2"]


@pytest.mark.parametrize(
    "comments", ['href="/comments/feed"', 'href="/c" title="博客 » 评论 Feed"']
)
def test_a_declared_feeds_fault_is_reported_and_comments_do_not_stand_in(world, comments):
    home(world, comments, 'href="/commentary"')
    assert "HTTP 404" in world.run().error
    assert paths(world) == ["/blog", "/commentary"]


@pytest.mark.parametrize(
    ("refusal", "cause"),
    [
        (Answer(status=429, headers={"Retry-After": "60"}), "rate-limited"),
        (Answer(status=403), "blocked"),
    ],
)
def test_a_refusal_ends_the_search_for_a_feed(world, refusal, cause):
    world.settings["sources"] = [{"kind": "feed", "url": world.sites.serve("/", "<p>Home</p>")}]
    world.sites.serve("/feed", refusal)
    assert cause in world.run().error
    assert paths(world) == ["/", "/feed"]


@pytest.mark.parametrize("cut_before", [b"example/2", b"<item><title>Note 2", b"te 2"])
def test_a_feed_that_is_cut_off_is_read_again(world, cut_before):
    whole = rss(*map(entry, (1, 2, 3)))
    cut = Answer(whole.partition(cut_before)[0], headers={"ETag": '"(1, 2, 3)"'})
    world.source("blog", "feed", cut)
    assert world.run().outputs["posted"] == 1
    world.source("blog", "feed", conditional(1, 2, 3))
    world.run()
    assert world.telegram.headlines() == ["Note 1", "Note 2", "Note 3"]


def test_the_feeds_of_one_instance_take_turns_with_other_hosts(world, monkeypatch):
    monkeypatch.setattr("service.stages.scrape.stage._WORKERS", 1)
    world.settings["aggregators"] = [{"kind": "rsshub", "url": world.sites.url}]
    world.settings["sources"] = [
        {"name": name, "kind": "rsshub", "url": f"rsshub://{name}/new"} for name in "abc"
    ]
    world.feed()
    world.run()
    assert paths(world) == ["/a/new", "/blog", "/b/new", "/c/new"]


def checkpoint_of(world):
    key = checkpoint_id(SourceSettings(**world.settings["sources"][0]))
    return key, CHECKPOINTS.get(world.runner().services.store, key)


def test_a_new_build_date_is_not_parsed_and_changes_no_bookmark(world, monkeypatch):
    def restamped(call):
        stamp = len(world.sites.calls)
        head = f"<channel><lastBuildDate>{stamp}</lastBuildDate>".encode()
        return Answer(rss(entry(1)).replace(b"<channel>", head), headers={"ETag": f'"{stamp}"'})

    world.source("blog", "feed", restamped)
    world.run()
    before = checkpoint_of(world)[1].bookmark
    monkeypatch.delattr("scrapers.visit.isolated")
    assert [world.run().status for _ in range(2)] == ["succeeded"] * 2
    assert checkpoint_of(world)[1].bookmark == before
    assert [call.headers["If-None-Match"] for call in world.sites.calls] == [None, '"1"', '"2"']


def test_a_bookmark_without_its_digest_has_the_feed_read_whole(world):
    world.source("blog", "feed", conditional(1))
    world.run()
    key, kept = checkpoint_of(world)
    emptied = replace(kept, bookmark=replace(kept.bookmark, digest=""))
    world.runner().services.store.commit([CHECKPOINTS.put(key, emptied, 3600)])
    world.run()
    assert world.sites.calls[1].headers["If-None-Match"] is None


def test_a_server_that_always_says_not_modified_is_asked_whole_once_a_day(world):
    def stuck(*numbers):
        whole = Answer(rss(*map(entry, numbers)), headers={"Last-Modified": MODIFIED})
        return lambda call: Answer(status=304) if call.headers["If-Modified-Since"] else whole

    world.source("blog", "feed", stuck(1))
    world.run()
    world.source("blog", "feed", stuck(2, 1))
    assert [world.run(hours).outputs["posted"] for hours in (12, 11, 1, 1)] == [0, 0, 1, 0]
    assert world.sites.calls[-1].headers["If-Modified-Since"]


def test_a_feed_of_eleven_megabytes_is_read(world):
    world.feed(*(entry(n, body="x" * 100_000) for n in range(110)))
    assert world.run().outputs["scraped"] == 110


@pytest.mark.parametrize("status", [200, 403])
def test_a_site_that_turns_browsers_away_is_read_with_another_agent(world, status):
    def walled(call):
        is_browser = "Mozilla" in call.headers["User-Agent"]
        return Answer("<html>Checking…</html>", status) if is_browser else rss(entry(1))

    world.source("blog", "feed", walled)
    assert "`user_agent`" in world.run().error
    world.settings["sources"][0]["user_agent"] = "hotbrief"
    assert world.run().outputs["posted"] == 1
