"""What passes do during a pause, and after it."""

import re
import time

from service.stages.alert.scheduler_monitor import SchedulerMonitor
from service.store.pause import switching
from tests.world.programs import TRIGGER_TOKEN
from tests.world.server import Server
from tests.world.telegram import CHANNEL

METRO, TYPHOON = "青岚市地铁5号线开通", "台风海棠今晚登陆云汀县"
BRIDGE, BANK = "白鹭江大桥发生坍塌", "星河银行下调存款利率"


def test_news_waits_with_a_reason_and_then_goes_out_within_the_limits(
    world, operator, on_each_store
):
    world.channel["max_per_pass"] = 2
    world.run()
    operator.says("/pause")
    assert "Paused since 03-04 20:00" in operator.says("/pause")[0].text
    world.hot_list(TYPHOON, BRIDGE, BANK, METRO)
    searches = len(world.search.calls)
    for _ in range(2):
        assert world.run(hours_later=0.2).status == "succeeded"
    assert world.telegram.headlines() == [METRO]
    assert len(world.search.calls) == searches
    assert [d.reason for d in world.decisions(BANK)] == ["the operator has paused posting"]
    assert len(world.run(dry_run=True).outputs["posts"]) == 2
    operator.says("/resume")
    assert [world.run().outputs["posted"] for _ in range(3)] == [2, 1, 0]
    assert "not paused" in operator.says("/resume")[0].text


def test_what_grows_too_old_expires_with_the_pause_as_its_reason(world, operator):
    world.channel |= {"watch": ["台风"], "max_age_hours": 2}
    world.run()
    operator.says("/pause")
    world.hot_list(METRO, TYPHOON)
    world.run()
    world.run(hours_later=3)
    operator.says("/resume")
    world.run()
    ended = [d.reason for d in world.decisions(TYPHOON) if d.outcome == "expired"]
    assert len(ended) == 2
    assert all("paused" in reason for reason in ended)
    assert world.telegram.headlines() == [METRO]


def test_a_running_pass_stops_at_its_next_post(world, operator):
    world.hot_list(METRO, TYPHOON, BRIDGE)
    store = world.runner().services.store

    def pausing(call):
        store.commit(switching(store, True, world.now))
        return world.telegram.handle(call)

    world.telegram.faults = [pausing]
    assert world.run().status == "succeeded"
    assert world.telegram.headlines() == [METRO]
    assert world.decisions(BRIDGE)[-1].reason == "the operator has paused posting"
    world.run(hours_later=2.5)
    assert operator.messages == []  # no backlog
    operator.says("/resume")
    world.run()
    assert world.telegram.headlines() == [METRO, TYPHOON, BRIDGE]


def test_no_post_is_edited(world, operator):
    world.run()
    operator.says("/pause")
    world.hot_list(METRO, name="second")
    world.run()
    [post] = world.telegram.posts_in(CHANNEL)
    assert post.edits == 0
    operator.says("/resume")
    world.run()
    assert post.edits == 1


def test_the_first_digest_after_a_long_pause_covers_it(world, operator):
    world.settings["digests"] = [{"name": "daily", "at": "21:00"}]
    world.run()
    operator.says("/pause")
    world.hot_list(BANK)
    world.run(hours_later=2)
    world.hot_list(BRIDGE)
    world.run(hours_later=24)
    world.run(hours_later=24)
    assert world.telegram.headlines() == [METRO]
    operator.says("/resume")
    world.run()
    [_, digest] = world.telegram.posts_in(CHANNEL)
    assert BANK in digest.text
    assert BRIDGE in digest.text


def test_the_command_sends_no_digest_either(world, operator):
    world.now = time.time()  # the command has the real clock
    world.settings["digests"] = [{"name": "daily", "folder": str(world.folder / "out")}]
    world.run(hours_later=-0.01)
    operator.says("/pause")
    result = world.cli("digest", "--send")
    assert result.returncode == 1
    assert "resume first" in result.stderr
    assert world.telegram.headlines() == [METRO]
    assert not (world.folder / "out").exists()


class Heart(Server):
    def answer(self, call):
        return "OK"


def test_it_is_no_outage_but_is_recalled_daily(world, operator):
    with Heart() as heart:
        world.settings["alerts"]["heartbeat_url"] = f"{heart.url}/ping"
        world.run()
        operator.says("/pause")
        for title in (TYPHOON, BRIDGE, BANK, TYPHOON, METRO):  # or the list counts as frozen
            world.hot_list(title)
            world.run(hours_later=10)
        assert [call.path for call in heart.calls] == ["/ping"] * 6
    del world.settings["alerts"]["heartbeat_url"]
    assert [m.text.splitlines()[1] for m in operator.messages[1:]] == [
        f"Readers have had nothing for {hours} hours." for hours in (24, 48)
    ]
    operator.says("/resume")
    world.hot_list(METRO, BANK)
    world.channel["exclude"] = ["银行", "台风", "大桥"]
    world.run(hours_later=20)
    world.hot_list(BANK, METRO)
    assert "Resumed" in operator.messages[-1].text
    world.run(hours_later=5)
    assert "posts in main: none for" in operator.messages[-1].text


def test_a_scheduler_that_is_stopped_for_it_is_overdue_only_afterwards(world, operator):
    world.settings["alerts"]["no_trigger_minutes"] = 20
    world.run()
    monitor = SchedulerMonitor(world.runner().services)

    def alerts_within(minutes):
        known = len(operator.messages)
        for _ in range(minutes // 5):
            world.now += 300
            monitor.look()
        return len(operator.messages) - known

    operator.says("/pause")
    assert alerts_within(60) == 0
    operator.says("/resume")
    assert (alerts_within(15), alerts_within(15)) == (0, 1)


def test_now_shows_it_and_ends_it_even_with_commands_off(world, operator):
    world.run()
    operator.says("/pause")
    world.settings["alerts"]["commands"] = False
    client = world.app().test_client()
    client.post("/resume")
    client.post("/login", data={"token": TRIGGER_TOKEN})
    client.post("/resume")
    page = client.get("/?lang=zh").text
    assert operator.is_paused  # neither a stranger nor another site's form could
    assert "已暂停发送" in page
    assert "运行正常" not in page
    csrf = re.search(r'action="/resume">\s*<input[^>]*value="([^"]+)"', page)[1]
    for _ in range(2):
        assert "运行正常" in client.post("/resume", data={"csrf": csrf}, follow_redirects=True).text
    assert not operator.is_paused
