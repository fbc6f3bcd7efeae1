import time
from urllib.parse import urljoin

import pytest
from bs4 import BeautifulSoup
from selenium.webdriver.common.by import By

from service.store.protocol import StoreError
from tests.world.programs import TRIGGER_TOKEN, eventually
from tests.world.server import Answer

KEY = "a read&only+key"
QUAKE, ROCKET, BANK = "澄川县发生4.8级地震", "星槎三号卫星发射成功", "望舒银行宣布降息"
SLIDE = "青岚市山体滑坡已致{}人遇难"
HOSTILE = '</title></style><script>document.title="hit"</script><img src=x onerror=alert(1)>'


@pytest.fixture
def digest(world):
    world.settings |= {"feeds": {"key": KEY}, "digests": [{"at": "21:00", "prefer": "popular"}]}
    world.settings["alerts"]["silent_hours"] = 0
    world.settings["models"] = []
    return world.settings["digests"][0]


def get(world, path, **query):
    client = world.app().test_client()
    answer = client.get(f"/feeds/{path}", query_string={"key": KEY} | query)
    assert answer.mimetype == "text/html"
    return answer.status_code, BeautifulSoup(answer.text, "html.parser")


def texts(page, selector):
    return [element.get_text().strip() for element in page.select(selector)]


def publish(world, *titles):
    """From 20:00 to the next day's."""
    world.hot_list(*titles)
    world.run()
    world.run(1)
    world.now += 23 * 3600


def test_a_digests_days_link_to_each_other_under_a_prefix(world, digest):
    digest["name"] = "早/a #1?"
    for title in (QUAKE, ROCKET, BANK):
        publish(world, title)
    client, url = world.app().test_client(), "/hot/feeds/digests/早/a %231%3F.html"

    def follow(link):
        nonlocal url
        url = urljoin(url, link)
        answer = client.get(url.removeprefix("/hot"))
        assert (url[:5], answer.status_code) == ("/hot/", 200)
        return BeautifulSoup(answer.text, "html.parser") if "html" in answer.mimetype else answer

    page = follow("?key=a+read%26only%2Bkey")
    assert (texts(page, "h3"), "今天还没有更新" in page.text) == ([BANK], True)
    assert texts(page, "footer time") == ["3月5日 周二", "3月4日 周一"]
    page = follow(page.select("footer a:has(time)")[-1]["href"])
    assert (texts(page, "h3"), texts(page, "[rel=prev]")) == ([QUAKE], [])
    page = follow(page.select_one("[rel=next]")["href"])
    assert texts(page, "h3") == [ROCKET]
    assert follow(page.select_one("link[rel=alternate]")["href"]).mimetype == "application/rss+xml"


def test_a_draft_is_on_no_page(world, digest):
    publish(world, QUAKE)
    digest["needs_approval"] = True
    publish(world, ROCKET)
    _, page = get(world, "digests/daily.html")
    assert (texts(page, "h3"), texts(page, "[rel=next]")) == ([QUAKE], [])
    status, page = get(world, "digests/daily.html", date="2030-03-05")
    assert (status, ROCKET in page.text, texts(page, "[rel=prev]")) == (
        404,
        False,
        ["‹ 3月4日 周一"],
    )


@pytest.mark.usefixtures("digest")
def test_a_channel_shows_posts_follow_ups_hits_and_digests(world, monkeypatch):
    world.channel |= {"watch": ["云间客"], "max_first_pass": 1, "max_per_day": 2}
    world.hot_list(SLIDE.format(3))
    world.run()
    world.hot_list(SLIDE.format(30))
    world.run(0.2)
    world.hot_list("云间客今晚大结局", "作家谈云间客的来历")
    world.run(0.2)
    world.run(1)
    _, page = get(world, "channels/main.html")
    headlines = ["每日简报 · 2030-03-04", "👀 云间客 · 2 条", SLIDE.format(30), SLIDE.format(3)]
    assert texts(page, ".post > h2") == headlines
    assert texts(page, ".post > .aside") == ["21:24", "20:24", "20:12 · 后续", "20:00"]
    assert texts(page, "details h3")
    monkeypatch.setattr("service.api.archive._PAGE_SIZE", 4)
    assert texts(get(world, "channels/main.html")[1], "nav.post a") == ["更早的消息 ›"]
    _, page = get(world, "channels/main.html", date="2030-03-04", page=2)
    assert (texts(page, ".post > h2"), texts(page, "nav.post a")) == (
        headlines[3:],
        ["‹ 较新的消息"],
    )


def test_an_empty_page_says_so_in_its_language(world, digest):
    digest["language"] = "en"
    for path, words in (("digests/daily", "nothing here yet"), ("channels/main", "还没有内容")):
        status, page = get(world, f"{path}.html")
        assert (status, words in page.main.text) == (200, True)


@pytest.mark.usefixtures("digest")
@pytest.mark.parametrize(
    ("path", "query", "status", "words"),
    [
        ("digests/daily", {"key": ""}, 401, "需要密钥"),
        ("digests/gone", {"key": TRIGGER_TOKEN}, 401, "需要密钥"),
        ("digests/gone", {}, 404, "没有这个页面"),
        ("digest/daily", {}, 404, "没有这个页面"),
        ("digests/daily", {"date": HOSTILE}, 400, "地址有误"),
        ("channels/main", {"page": "0"}, 400, "地址有误"),
        ("channels/main", {"date": "0001-01-01"}, 404, "当天没有发布"),
    ],
)
def test_an_error_is_a_page(world, path, query, status, words):
    found, page = get(world, f"{path}.html", **query)
    assert (found, words in page.main.text) == (status, True)


@pytest.mark.usefixtures("digest")
def test_a_store_that_is_down_tells_a_reader_nothing_of_itself(world, monkeypatch):
    def fail(services):
        raise StoreError("db.internal is down")

    monkeypatch.setattr("service.api.pages.open_view", fail)
    status, page = get(world, "digests/daily.html")
    assert (status, "稍后再试" in page.text, "db.internal" in page.text) == (500, True, False)


def test_pages_are_off_or_public_as_the_feeds_are(world):
    status, page = get(world, "channels/main.html")
    assert (status, "feeds.public" in page.text) == (404, True)
    world.settings["feeds"] = {"public": True, "key": KEY}
    status, page = get(world, "channels/main.html")
    assert (status, "key=" in str(page)) == (200, False)


@pytest.mark.usefixtures("digest")
def test_no_private_address_is_shown(world):
    secret = "k7Qw2ZpL9xT4vB8nM3rS6d"
    world.settings |= {"search": [], "feeds": {"public": True}}
    world.channel["max_first_pass"] = 5
    entries = [
        {"title": QUAKE, "link": "post/1"},
        {"title": ROCKET, "link": f"{world.sites.url}/2?auth=brief"},
        {"title": BANK, "link": "https://paper.example/brief", "description": f"密钥是 {secret}。"},
    ]
    world.feed(*entries, name=f"{secret}/rss")
    [source] = world.settings["sources"]
    source |= {"name": "Paid", "url": f"{source['url']}?token=brief"}
    world.run()
    world.run(1)
    for path in ("channels/main.html", "digests/daily.html", "channels/main.json"):
        text = world.app().test_client().get(f"/feeds/{path}").text
        assert all(shown in text for shown in (QUAKE, ROCKET, "https://paper.example/brief"))
        assert not any(private in text for private in (secret, "=brief", world.sites.url))


def test_a_readers_visit_on_a_phone(world, digest, browser):
    def script(code):
        return browser.execute_script(f"return {code}")

    world.now, long_word = time.time() - 60, "W" * 150
    world.settings["search"] = []
    world.channel["max_first_pass"] = 5
    digest |= {"title": HOSTILE, "sections": [{"title": "<b>" + "W" * 50, "include": ["地震"]}]}
    article = world.sites.serve("/article", Answer("Read", headers={"Content-Type": "text/plain"}))
    world.feed(
        {"title": QUAKE, "link": article},
        {"title": f"\u202e{long_word}", "link": "javascript:alert(1)"},
        label=HOSTILE,
    )
    world.hot_list(HOSTILE)
    world.run()
    assert world.cli("digest", "--send").returncode == 0
    service = world.serve()
    phone = {"width": 390, "height": 500, "deviceScaleFactor": 1, "mobile": True}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    backgrounds = set()
    for path, scheme in (("channels/main", "dark"), ("digests/daily", "light")):
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
        browser.get(f"{service.url}/feeds/{path}.html?key=a+read%26only%2Bkey")
        assert all(text in script("document.body.innerText") for text in (HOSTILE, long_word))
        assert script("document.documentElement.scrollWidth") == 390
        assert script("document.querySelectorAll('script, img, [href^=javascript]').length") == 0
        assert script("performance.getEntriesByType('resource').length") == 0
        backgrounds.add(script("getComputedStyle(document.body).backgroundColor"))
    assert (len(backgrounds), browser.title.startswith(HOSTILE)) == (2, True)
    browser.find_element(By.PARTIAL_LINK_TEXT, "其他").click()
    assert script("document.querySelector(':target').textContent") == "其他"
    assert [entry for entry in browser.get_log("browser") if entry["level"] == "SEVERE"] == []
    browser.find_element(By.CSS_SELECTOR, f"a[href='{article}']").click()
    eventually(lambda: browser.current_url == article)
    assert script("document.referrer") == ""
    assert "only" not in service.log
