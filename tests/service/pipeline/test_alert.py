from tests.world.programs import free_port
from tests.world.server import HANG_UP, Answer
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
    assert "channel main" in failing.headline
    assert world.run(hours_later=13).status == "succeeded"  # its posts have expired
    assert len(world.telegram.posts_in(OPERATOR)) == 1
    world.telegram.kicked_from.clear()
    world.hot_list("南浦港口复航")
    assert alerts_after_each(world, 1) == [2]


def test_an_alert_that_may_have_arrived_is_repeated_only_once(world):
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
