import json

import pytest

from tests.world.server import Answer
from tests.world.telegram import refusal

METRO, REWORDED = "青岚市地铁5号线今日开通", "青岚地铁五号线开通了"
DISTANT = "青岚居民终于坐上新地铁去上班"
SLIDE = "澄川山体滑坡致{}人遇难"
FILLERS = ["星槎卫星升空", "望舒银行降息", "南浦港口复航", "雾隐山现日晕"]


def row(world, title, url="https://news.example/1"):
    body = {"status": "success", "id": "site", "items": [{"title": title, "url": url}]}
    world.source("site", "newsnow", body)


@pytest.fixture
def two_lists(world):
    world.hot_list(METRO)
    world.hot_list(FILLERS[0], name="other")
    world.run()
    return world.telegram.posts[0]


@pytest.mark.usefixtures("on_each_store")
def test_a_rewording_after_midnight_only_edits_the_footer(world, two_lists):
    world.hot_list(FILLERS[0], REWORDED, name="other")
    assert [world.run(hours_later=5).outputs["posted"] for _ in range(2)] == [0, 0]
    assert (two_lists.edits, two_lists.headline) == (1, METRO)
    assert "微博 #1 · other #2" in two_lists.text
    [merged] = world.decisions(REWORDED)
    assert (merged.outcome, merged.event) == ("merged", world.decisions(METRO)[0].event)
    assert METRO in merged.reason
    assert "score 0." in merged.reason


def test_an_edit_that_fails_is_made_later_and_a_deleted_post_is_let_go(world, two_lists):
    world.telegram.faults = [refusal(502, "Bad Gateway")]
    world.hot_list(REWORDED, name="other")
    assert "footer" in world.run().error
    assert (world.run().status, two_lists.edits) == ("succeeded", 1)
    world.telegram.posts.remove(two_lists)
    world.hot_list(METRO, name="third")
    assert world.run().status == "succeeded"
    calls = len(world.telegram.calls)
    world.run()
    assert len(world.telegram.calls) == calls


def test_a_post_in_another_chat_is_never_edited(world, two_lists):
    world.channel["chat"] = "-100200"
    world.hot_list(REWORDED, name="other")
    world.run()
    assert not any("edit" in call.path for call in world.telegram.calls)


@pytest.mark.parametrize("notices", [False, True])
def test_entering_the_top_three_edits_or_gives_one_notice(world, notices):
    world.channel |= {"climb_notices": notices, "max_first_pass": 9, "max_per_pass": 9}
    world.hot_list(*FILLERS, METRO)
    world.run()
    post = world.telegram.posts[-1]
    for place in (3, 1, 4, 0):
        world.hot_list(*FILLERS[:place], METRO, *FILLERS[place:])
        world.run()
    assert (post.edits, "微博 #2" in post.text) == (1, True)
    assert world.outcomes(METRO) == ["posted", "climbed"]
    replies = [(p.headline, p.reply_to) for p in world.telegram.posts[5:]]
    assert replies == [(f"📈 {METRO}", post)] * notices
    assert ("微博：从第 5 位升至第 2 位" in world.telegram.posts[-1].text) == notices


def test_a_new_toll_under_one_link_is_a_reply_a_few_times_at_most(world):
    del world.channel["min_score"]
    for toll in (3, 30, 30, 31, 32, 33):
        row(world, SLIDE.format(toll))
        world.run(hours_later=0.5)
    original, *replies = world.telegram.posts
    assert [(post.headline, post.reply_to) for post in replies] == [
        (SLIDE.format(toll), original) for toll in (30, 31, 32)
    ]
    [first], [second] = (world.decisions(SLIDE.format(toll)) for toll in (3, 30))
    assert (second.outcome, second.event != first.event) == ("follow_up", True)
    assert world.outcomes(SLIDE.format(33)) == ["merged"]
    row(world, SLIDE.format(70))
    assert world.run().outputs["posted"] == 1  # it has doubled


def test_only_the_last_toll_of_a_quiet_night_goes_out(world):
    world.channel["quiet_hours"] = "19-7"
    world.hot_list(SLIDE.format(3), name="other")
    for toll in (3, 12, 30):
        world.hot_list(FILLERS[0], SLIDE.format(toll))
        world.run(hours_later=1)
    world.run(hours_later=9)
    assert [h for h in world.telegram.headlines() if "滑坡" in h] == [SLIDE.format(30)]


def test_a_models_same_does_not_swallow_a_higher_toll(world):
    world.use_light_model(lambda pair: "same")
    for title in (SLIDE.format(3), "澄川西部山区灾害死亡人数升至30 救援仍在滑坡现场继续"):
        world.hot_list(title)
        world.run(hours_later=1)
    assert "the model judged" in world.decisions(title)[-1].reason
    assert world.outcomes(title) == ["follow_up"]


def test_a_filtered_event_is_judged_again_under_a_new_title(world):
    world.channel["include"] = ["云帆"]
    for title in ("新款三折叠屏手机今日正式发布", "云帆新款三折叠屏手机今日正式发布"):
        world.hot_list(title)
        world.run()
    assert len(world.telegram.posts) == 1


@pytest.mark.parametrize(("hours_later", "posts"), [(0, 0), (0.2, 1)])
def test_a_baseline_item_that_soars_is_posted(world, hours_later, posts):
    others = [*FILLERS, "苍梧台风登陆"]
    world.hot_list(*others, METRO)
    world.run()
    world.hot_list(METRO, *others)
    assert world.run(hours_later).outputs["posted"] == posts


def test_a_development_on_two_lists_is_one_reply(world, two_lists):
    world.hot_list("官方回应青岚市地铁5号线今日开通")
    world.run()
    world.hot_list("青岚地铁5号线今日开通 交通局回应", name="other")
    world.run()
    assert [post.reply_to for post in world.telegram.posts[2:]] == [two_lists]


def test_older_news_is_not_posted_after_its_development(world):
    world.channel["max_per_pass"] = 0
    world.hot_list(*FILLERS[:2], SLIDE.format(3))
    world.run()
    world.channel["max_per_pass"] = 9
    world.hot_list(SLIDE.format(30))
    world.run()
    assert [h for h in world.telegram.headlines() if "滑坡" in h] == [SLIDE.format(30)]


@pytest.mark.parametrize(("title", "posts"), [(METRO + "，全长21公里", 0), (FILLERS[0], 1)])
def test_a_known_link_whose_title_changed_is_looked_at_again(world, title, posts):
    row(world, METRO)
    world.run()
    row(world, title)
    assert [world.run().outputs["posted"] for _ in range(2)] == [posts, 0]


@pytest.mark.parametrize(("guid", "posts"), [("a", 0), ("b", 1)])
def test_a_guid_tells_an_edit_from_a_new_entry_under_one_link(world, guid, posts):
    link = "https://tool.example/news"
    world.feed({"title": "Tidewater 1.2 is out", "link": link, "guid": "a"})
    world.run()
    world.feed({"title": "Tidewater 1.3 is out", "link": link, "guid": guid})
    assert world.run().outputs["posted"] == posts


def test_an_entry_merges_with_a_list_but_never_with_its_own_feed(world):
    world.hot_list(METRO)
    world.feed(*({"title": t, "link": f"https://blog.example/{len(t)}"} for t in (METRO, REWORDED)))
    world.run()
    assert world.telegram.headlines() == [METRO, REWORDED]
    assert "https://blog.example/12" in world.telegram.posts[0].links


def test_a_statement_is_preferred_to_a_question_as_the_headline(world):
    question = f"如何看待{METRO}？"
    world.hot_list(question)
    world.hot_list(METRO, name="other")
    world.run()
    assert world.telegram.headlines() == [METRO]
    assert world.outcomes(question) == ["merged"]


def test_a_channel_added_later_gets_its_first_posts(world):
    world.hot_list(*FILLERS)
    world.run()
    world.settings["channels"].append({"name": "late", "max_first_pass": 2})
    assert [world.run().outputs["posted"] for _ in range(2)] == [2, 0]


@pytest.mark.parametrize(
    ("verdict", "outcome"),
    [
        ("same", "merged"),
        ("Follow_up", "follow_up"),
        ("different", "posted"),
        # With no verdict it may be the same news, so it goes as a reply.
        ("unsure", "follow_up"),
        ("perhaps", "follow_up"),
    ],
)
def test_the_grey_zone_goes_to_the_light_model(world, two_lists, verdict, outcome):
    asked = []
    world.use_light_model(lambda pair: asked.append(pair["new"]) or verdict)
    world.hot_list(DISTANT, FILLERS[1], name="other")
    world.run()
    assert (asked, world.outcomes(DISTANT)) == ([DISTANT], [outcome])
    assert world.run().outputs["new"] == 0
    [call] = [call.json for call in world.models.calls if b"entries" in call.body]
    assert call["options"]["temperature"] == 0


@pytest.mark.parametrize("content", [json.dumps({"labels": ["same", "same"]}), "same", None])
def test_a_misaligned_or_missing_verdict_merges_nothing(world, two_lists, content):
    world.use_light_model(None)
    reply = {
        "message": {"role": "assistant", "content": content},
        "done": True,
        "done_reason": "stop",
    }
    world.models.fault = reply if content else Answer(status=404)
    world.hot_list(DISTANT, name="other")
    assert world.run().outputs["posted"] == 1


def test_a_verdict_outlasts_a_crash(world, two_lists, monkeypatch):
    asked = []
    world.use_light_model(lambda pair: asked.append(pair) or "same")
    world.hot_list(DISTANT, name="other")
    with monkeypatch.context() as patch:
        patch.setattr("service.stages.merge.stage.take_in", None)
        assert world.run().status == "failed"
    world.run()
    assert (len(asked), world.outcomes(DISTANT)) == (1, ["merged"])
