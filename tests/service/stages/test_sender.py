import pytest

from service.store.outbox import State, unfinished_work
from tests.world.programs import eventually, free_port
from tests.world.server import HANG_UP
from tests.world.telegram import CHANNEL, FORUM, OPERATOR, TOPIC, refusal

METRO, QUAKE = "青岚市地铁5号线开通", "澄川县发生4.8级地震"


def flood(seconds):
    return refusal(429, "Too Many Requests", retry_after=seconds)


def test_a_title_and_a_link_are_shown_as_typed(world):
    title, link = "a<b & c_*[d](e) <b>x</b>", "https://blog.example/?a=1&b=2"
    world.settings["search"] = []
    world.feed({"title": title, "link": link})
    world.run()
    [post] = world.telegram.posts
    assert (post.headline, post.links) == (title, [link])


def test_sending_is_recorded_before_the_call(world):
    states = []

    def look(call):
        states.extend(work.state for work in unfinished_work(world.runner().services.store, "main"))
        return world.telegram.handle(call)

    world.telegram.faults = [look]
    world.hot_list(METRO)
    world.run()
    assert states == [State.SENDING]


def test_posts_to_one_chat_are_paced_across_passes(world):
    world.settings["telegram"]["seconds_between_posts"] = 0.5
    world.hot_list(METRO, QUAKE)
    world.run()
    world.hot_list("星槎卫星升空")
    world.run()
    first, second, third = (post.at for post in world.telegram.posts)
    assert min(second - first, third - second) >= 0.5


def test_a_short_flood_wait_is_sat_out(world):
    world.telegram.faults = [flood(1)]
    world.hot_list(METRO)
    report = world.run()
    assert (report.status, report.outputs["posted"]) == ("succeeded", 1)
    assert report.seconds >= 1


def test_a_long_flood_wait_binds_the_next_pass_too(world):
    world.telegram.faults = [flood(600)]
    world.hot_list(METRO)
    assert world.run().status == "partial-succeeded"
    world.run()
    assert len(world.telegram.calls) == 1
    world.run(hours_later=1)
    assert world.telegram.headlines() == [METRO]


def test_an_unreachable_telegram_fails_the_pass_and_loses_nothing(world):
    world.settings["telegram"]["api_url"] = f"http://127.0.0.1:{free_port()}"
    world.hot_list(METRO, QUAKE)
    assert world.run().status == "failed"
    world.settings["telegram"]["api_url"] = world.telegram.url
    world.hot_list("星槎卫星升空")
    world.run(hours_later=1)
    assert world.telegram.headlines() == [METRO, QUAKE, "星槎卫星升空"]
    assert len(world.models.calls) == 3


def test_one_broken_channel_does_not_stop_another(world):
    world.settings["channels"].append({"name": "forum", "kind": "telegram", "chat": FORUM})
    world.telegram.kicked_from.add(CHANNEL)
    world.hot_list(METRO)
    report = world.run()
    assert report.status == "partial-succeeded"
    assert "kicked" in report.error
    assert world.telegram.headlines(FORUM) == [METRO]


@pytest.mark.parametrize("answer", [HANG_UP, refusal(502, "Bad Gateway")])
def test_an_unknown_outcome_is_not_sent_again_and_the_operator_hears(world, answer):
    world.telegram.faults = [lambda call: world.telegram.handle(call) and answer]
    world.hot_list(METRO, QUAKE)
    assert world.run().status != "succeeded"
    world.run()
    assert world.telegram.headlines() == [METRO, QUAKE]
    assert world.outcomes(METRO) == ["unknown"]
    [notice] = world.telegram.posts_in(OPERATOR)
    assert METRO in notice.text


def test_a_message_that_is_always_refused_ends_without_blocking_others(world):
    def picky(call):
        if METRO in call.form["text"] and call.form["chat_id"] == CHANNEL:
            return refusal(400, "Bad Request: something new")
        return world.telegram.handle(call)

    world.telegram.faults = [picky] * 10
    world.hot_list(METRO, QUAKE)
    assert [world.run().outputs["posted"] for _ in range(4)] == [1, 0, 0, 0]
    assert world.outcomes(METRO) == ["held", "held", "failed"]
    assert any(METRO in post.text for post in world.telegram.posts_in(OPERATOR))


def test_a_long_message_resumes_at_the_part_that_failed(world):
    world.models.write = lambda data: (
        f'{{"summary": "{"据报道，涉及街区。" * 1000}", "sources": [1]}}'
    )
    world.telegram.faults = [None, flood(600)]
    world.hot_list(METRO)
    assert [world.run(hours_later=1).outputs["posted"] for _ in range(2)] == [0, 1]
    assert world.telegram.headlines() == ["(1/3)", "(2/3)", "(3/3)"]


@pytest.mark.usefixtures("on_each_store")
@pytest.mark.parametrize("victim", ["search", "telegram"])
def test_a_killed_pass_loses_nothing_and_doubles_nothing(world, victim):
    def kill(call):
        if victim == "telegram":
            world.telegram.handle(call)
        service.process.kill()
        return HANG_UP

    world.settings["lease_seconds"] = 3
    world.hot_list(METRO, QUAKE)
    service = world.serve()
    world.search.fault, world.telegram.faults = (kill, []) if victim == "search" else (None, [kill])
    with pytest.raises(Exception, match="returned non-zero"):
        service.trigger()
    world.search.fault = None
    eventually(lambda: world.cli("run").returncode == 0)
    assert world.telegram.headlines() == [METRO, QUAKE]


def test_a_pass_that_lost_its_lease_sends_nothing(world, redis_server):
    def usurp(call):
        redis_server.client.set("hotbrief:lease", "another pass")
        return world.models.handle(call)

    world.settings["store"]["url"] = redis_server.url
    world.settings["alerts"]["after_failures"] = 1
    world.models.fault = usurp
    world.hot_list(METRO)
    assert "lost its lease" in world.run().error
    assert world.telegram.calls == []
    assert redis_server.client.get("hotbrief:lease") == "another pass"


def test_channels_in_one_chat_take_turns(world):
    forum = world.channel | {"chat": FORUM}
    world.settings["channels"] = [forum, forum | {"name": "topic", "topic": TOPIC}]
    world.hot_list(METRO, QUAKE)
    world.run()
    assert world.telegram.headlines(FORUM) == [METRO, METRO, QUAKE, QUAKE]


def test_a_post_is_counted_even_if_the_store_dies_after_it(world, redis_server):
    world.settings["store"]["url"] = redis_server.url
    world.telegram.faults = [lambda call: redis_server.stop() or world.telegram.handle(call)]
    world.hot_list(METRO)
    report = world.run()
    assert (report.status, report.outputs["posted"]) == ("failed", 1)


@pytest.mark.parametrize(
    ("break_it", "fix"),
    [
        (lambda world: world.telegram.kicked_from.add(CHANNEL), "add the bot"),
        (lambda world: world.channel.update(chat="@nobody"), "check `chat`"),
    ],
)
def test_a_permanent_fault_pauses_the_channel_with_one_alert_at_once(world, break_it, fix):
    break_it(world)
    world.hot_list(METRO, QUAKE)
    world.run()
    [alert] = world.telegram.posts
    assert fix in alert.text
    for _ in range(4):
        world.run(hours_later=1)
    assert (len(world.telegram.posts), len(world.telegram.calls)) == (1, 1 + 5)
    world.telegram.kicked_from.clear()
    world.channel["chat"] = CHANNEL
    world.run()
    assert world.telegram.headlines() == [METRO, QUAKE]


def test_after_a_long_outage_stale_posts_expire(world):
    world.telegram.kicked_from.add(CHANNEL)
    world.hot_list(METRO, QUAKE)
    world.run()
    world.telegram.kicked_from.clear()
    assert world.run(hours_later=13).outputs["posted"] == 0
    assert world.outcomes(QUAKE) == ["expired"]


def test_a_migrated_chat_is_followed_and_remembered(world):
    world.channel["chat"] = "-5"
    world.telegram.moved["-5"] = FORUM
    for title in (METRO, QUAKE):
        world.hot_list(title)
        assert world.run().status == "succeeded"
    assert world.telegram.headlines(FORUM) == [METRO, QUAKE]
    assert [call.form["chat_id"] for call in world.telegram.calls].count("-5") == 1
    [notice] = world.telegram.posts_in(OPERATOR)
    assert FORUM in notice.text


def test_a_deleted_original_does_not_block_its_reply(world):
    world.hot_list("澄川山体滑坡致3人遇难")
    world.run()
    world.telegram.posts.clear()
    world.hot_list("澄川山体滑坡致30人遇难")
    assert world.run().outputs["posted"] == 1


def test_a_bug_in_one_brief_costs_only_that_brief(world, monkeypatch):
    monkeypatch.setattr("service.stages.write.briefing.check", lambda *_: 1 / 0)
    world.hot_list(METRO, QUAKE)
    report = world.run()
    assert (report.status, report.outputs["posted"]) == ("partial-succeeded", 2)
