import pytest

from service.pipeline.execution import PassRequest
from tests.world.programs import free_port
from tests.world.server import HANG_UP, Answer
from tests.world.sites import hot_list
from tests.world.telegram import CHANNEL, OPERATOR, refusal

METRO = "青岚市地铁5号线开通"


def alerts_after_each(world, passes):
    return [world.run() and len(world.telegram.posts_in(OPERATOR)) for _ in range(passes)]


def test_one_alert_at_the_threshold_and_one_on_recovery(world):
    world.source("weibo", "weibo", "<title>Sina Visitor System</title>")
    assert alerts_after_each(world, 5) == [0, 0, 1, 1, 1]
    world.hot_list(METRO)
    assert alerts_after_each(world, 2) == [2, 2]
    failing, recovered = world.telegram.posts_in(OPERATOR)
    assert "source weibo: blocked" in failing.text
    assert "恢复" in recovered.text


def test_failures_must_come_in_a_row(world):
    for _ in range(2):
        world.source("weibo", "weibo", Answer(status=404))
        assert alerts_after_each(world, 2) == [0, 0]
        world.hot_list(METRO)
        assert alerts_after_each(world, 1) == [0]


def test_an_alert_that_was_refused_is_tried_again(world):
    world.settings["alerts"]["after_failures"] = 1
    world.telegram.faults = [refusal(429, "Too Many Requests", retry_after=5)]
    world.source("weibo", "weibo", Answer(status=404))
    assert alerts_after_each(world, 3) == [0, 1, 1]


def test_a_dead_redis_posts_nothing_and_still_alerts_once(world, redis_server):
    world.settings["store"]["url"] = redis_server.url
    world.hot_list(METRO)
    redis_server.stop()
    assert alerts_after_each(world, 4) == [0, 0, 1, 1]
    assert "Redis" in world.telegram.posts[0].text
    assert world.telegram.headlines() == []
    redis_server.start()
    assert alerts_after_each(world, 2) == [2, 2]
    assert world.telegram.headlines() == [METRO]


def test_an_outage_of_telegram_is_told_when_it_ends(world):
    world.settings["telegram"]["api_url"] = f"http://127.0.0.1:{free_port()}"
    world.settings["alerts"]["after_failures"] = 1
    world.hot_list(METRO)
    world.run()
    world.settings["telegram"]["api_url"] = world.telegram.url
    assert alerts_after_each(world, 2) == [2, 2]
    assert "cannot be reached" in world.telegram.posts_in(OPERATOR)[0].text


def test_a_dead_channel_alerts_beside_a_live_one_and_recovers_only_by_a_post(world):
    world.settings["channels"].append({"name": "screen", "min_score": 0})
    world.telegram.kicked_from.add(CHANNEL)
    for title in (METRO, "星槎卫星升空", "望舒银行降息"):
        world.hot_list(title)
        assert world.run().status == "partial-succeeded"
    [failing] = world.telegram.posts_in(OPERATOR)
    assert "channel main" in failing.text
    assert world.run(hours_later=13).status == "succeeded"  # its posts have expired
    assert len(world.telegram.posts_in(OPERATOR)) == 1
    world.telegram.kicked_from.clear()
    world.hot_list("南浦港口复航")
    assert alerts_after_each(world, 1) == [2]


def test_an_alert_that_may_have_arrived_is_repeated_only_after_a_rest(world):
    world.settings["alerts"]["after_failures"] = 1
    world.telegram.faults = [lambda call: world.telegram.handle(call) and HANG_UP] * 9
    world.source("weibo", "weibo", Answer(status=404))
    assert alerts_after_each(world, 4) == [1, 2, 2, 2]


def test_a_lease_that_nobody_took_over_still_alerts(world, redis_server):
    world.settings["store"]["url"] = redis_server.url
    world.settings["alerts"]["after_failures"] = 1
    world.models.fault = lambda call: redis_server.client.flushall() and world.models.handle(call)
    world.hot_list(METRO)
    world.run()
    [alert] = world.telegram.posts
    assert "lost its lease" in alert.text


def alerts_after(world, *hours):
    """The lines of each new alert, after each of these pauses."""
    found = []
    for pause in hours:
        known = len(world.telegram.posts_in(OPERATOR))
        world.run(hours_later=pause)
        found.append(" ".join(post.text for post in world.telegram.posts_in(OPERATOR)[known:]))
    return found


@pytest.fixture
def english(world):
    world.settings["language"] = "en"
    world.settings["alerts"]["silent_hours"] = 0


@pytest.mark.usefixtures("english")
def test_sources_that_stay_down_give_one_alert_a_daily_reminder_and_a_recovery(world):
    world.feed()
    for name in ("one", "two"):
        world.source(name, "weibo", Answer(status=404))
    *early, alert, same_day, reminder = alerts_after(world, 0, 0.3, 0.3, 0.5, 23, 1)
    assert (early, same_day) == (["", "", ""], "")
    assert "source one: HTTP 404\nsource two: HTTP 404" in alert
    assert "still has a fault" in reminder
    world.hot_list(METRO, name="one")
    assert alerts_after(world, 1, 1) == ["✅ hotbrief: these have recovered\nsource one", ""]


@pytest.mark.usefixtures("english")
def test_a_frozen_list_alerts(world):
    world.feed()
    world.hot_list(METRO)
    assert "frozen" in alerts_after(world, 0, 24, 1, 1)[-1]


@pytest.mark.usefixtures("english")
@pytest.mark.parametrize(("part", "subject"), [("search", "search"), ("models", "model writer")])
def test_search_or_a_model_that_is_degraded_for_hours_alerts(world, part, subject):
    getattr(world, part).fault = Answer(status=401)
    told = []
    for hours, title in zip(
        (0, 1, 1, 1.5, 1), ("地震", "卫星", "降息", "复航", "日晕"), strict=True
    ):
        world.hot_list(title)
        told += alerts_after(world, hours)
    assert [subject in text for text in told] == [False, False, False, True, False]
    getattr(world, part).fault = None
    world.hot_list(METRO)
    assert f"recovered\n{subject}" in alerts_after(world, 7)[0]


@pytest.mark.usefixtures("english")
def test_a_stuck_backlog_alerts(world):
    world.telegram.faults = [refusal(429, "Too Many Requests", retry_after=4 * 3600)]
    world.hot_list(METRO)
    first, stuck, moving = alerts_after(world, 0, 2.5, 2)
    assert (first, "backlog of main: 1 written" in stuck, "recovered" in moving) == ("", True, True)


def test_a_channel_with_nothing_posted_for_a_day_alerts(world):
    world.feed()
    assert ["posts in main" in text for text in alerts_after(world, 0, 23, 2, 2)] == [0, 0, 1, 0]
    world.feed({"title": "Note"})
    assert "恢复" in alerts_after(world, 1)[0]


def test_an_outage_of_the_store_does_not_repeat_other_alerts(world, redis_server):
    world.settings["store"]["url"] = redis_server.url
    world.telegram.kicked_from.add(CHANNEL)
    world.hot_list(METRO)
    world.run()
    redis_server.stop()
    world.run()
    redis_server.start()
    assert alerts_after_each(world, 2) == [1, 1]


@pytest.mark.parametrize(
    ("form", "answer", "text_of"),
    [
        ("json", "", lambda call: call.json["text"]),
        ("text", "", lambda call: call.body.decode()),
        ("feishu", {"code": 0}, lambda call: call.json["content"]["text"]),
        ("wecom", {"errcode": 0}, lambda call: call.json["text"]["content"]),
    ],
)
def test_the_second_route_works_while_the_bot_token_is_bad(world, form, answer, text_of):
    world.settings["telegram"]["token"] = "1:revoked"
    world.settings["alerts"] |= {"url": world.sites.serve("/hook/secret", answer), "format": form}
    world.hot_list(METRO)
    for _ in range(3):
        world.run()
    [call] = [call for call in world.sites.calls if "hook" in call.path]
    assert "check `telegram.token`" in text_of(call)


def test_an_alert_that_a_bot_refuses_in_http_200_is_tried_again(world):
    answers = [{"errcode": 310000}, {"errcode": 0}]
    url = world.sites.serve("/hook", lambda call: answers.pop(0))
    world.settings["alerts"] |= {"url": url, "format": "dingtalk", "after_failures": 1}
    world.source("weibo", "weibo", Answer(status=404))
    assert alerts_after_each(world, 3) == [1, 1, 1]
    assert (answers, sum(call.path == "/hook" for call in world.sites.calls)) == ([], 2)


@pytest.mark.parametrize(
    ("address", "pings"),
    [
        ("/ping/abc", ["/ping/abc/fail", "/ping/abc"]),
        (
            "/api/push/abc?status=up&msg=OK&ping=",
            ["/api/push/abc?status=down&msg=failed&ping=", "/api/push/abc?status=up&msg=OK&ping="],
        ),
    ],
)
def test_each_real_pass_beats_the_heart(world, address, pings):
    world.sites.pages |= dict.fromkeys((ping.partition("?")[0] for ping in pings), "OK")
    world.settings["alerts"]["heartbeat_url"] = world.sites.url + address
    world.source("weibo", "weibo", Answer(status=404))
    world.run()
    world.hot_list(METRO)
    world.run(dry_run=True)
    assert world.run().status == "succeeded"
    assert [call.target for call in world.sites.calls if "abc" in call.path] == pings


def test_alerts_that_met_only_server_errors_go_out_with_the_next_post(world):
    world.settings["alerts"]["after_failures"] = 1
    world.telegram.faults = [refusal(502, "Bad Gateway")] * 2
    world.source("weibo", "weibo", Answer(status=404))
    assert alerts_after_each(world, 3) == [0, 0, 0]
    world.hot_list(METRO)
    assert alerts_after_each(world, 1) == [2]


def test_one_failed_send_does_not_mute_the_alert_about_silence(world):
    world.telegram.faults = [refusal(429, "Too Many Requests")]
    world.feed({"title": "Note"})
    assert "posts in main" in alerts_after(world, 0, 13, 13)[-1]


@pytest.mark.usefixtures("english")
def test_a_backlog_that_only_expires_has_not_recovered(world):
    world.telegram.faults = [refusal(429, "Too Many Requests", retry_after=80_000)]
    world.hot_list(METRO)
    assert list(map(bool, alerts_after(world, 0, 3, 10))) == [False, True, False]


def test_passes_that_are_always_stopped_alert_and_do_not_beat(world):
    def stop(call):
        runner.stop.set()
        return hot_list(METRO)

    world.settings["alerts"]["heartbeat_url"] = world.sites.serve("/ping", "OK")
    world.source("weibo", "weibo", stop)
    for _ in range(3):
        runner = world.runner()
        runner.start(PassRequest()).result()
    [alert] = world.telegram.posts
    assert "stopped by a signal" in alert.text
    assert {call.path for call in world.sites.calls} == {"/weibo"}


def test_with_no_route_the_heartbeat_carries_the_fault(world):
    world.settings["alerts"] = {"heartbeat_url": world.sites.serve("/ping", "OK")}
    world.feed()
    alerts_after(world, 0, 25)
    assert [call.path for call in world.sites.calls if "ping" in call.path] == [
        "/ping",
        "/ping/fail",
    ]


@pytest.mark.parametrize(("answer", "calls"), [(HANG_UP, 2), (Answer("No /hook/s3cret", 400), 1)])
def test_the_second_route_neither_floods_nor_leaks(world, answer, calls):
    world.settings["alerts"] |= {
        "url": world.sites.serve("/hook/s3cret", answer),
        "after_failures": 1,
    }
    world.source("weibo", "weibo", Answer(status=404))
    assert "s3cret" not in str([world.run() for _ in range(4)])
    assert sum("hook" in call.path for call in world.sites.calls) == calls


def test_a_dead_store_alerts_even_if_nothing_can_be_written(world, redis_server, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(world.config_file))
    world.settings["store"]["url"] = redis_server.url
    redis_server.stop()
    assert alerts_after_each(world, 4) == [0, 0, 1, 1]


def test_an_alert_that_meets_an_unknown_refusal_is_still_owed(world):
    world.settings["alerts"]["after_failures"] = 1
    world.source("weibo", "weibo", Answer("gone", 404))
    world.telegram.faults = [refusal(400, "Bad Request: CHAT_IS_NAPPING")]
    world.run()
    assert world.telegram.posts_in(OPERATOR) == []
    world.run(0.2)
    assert "HTTP 404" in world.telegram.posts_in(OPERATOR)[0].text
