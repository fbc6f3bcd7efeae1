from tests.world.server import Answer
from tests.world.telegram import OPERATOR, refusal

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
