"""The default channel, which goes by the bundled classifier."""

import re

import pytest

MAJOR = "澄川县发生7.1级地震 已致35人遇难"
TRIVIA = "打工人的周末原来可以这样过"
GOSSIP = "林小舟新剧杀青"
DOUBTFUL = "云帆汽车召回12万辆电动车 存在起火隐患"
ROUNDUP = "港湾财经早餐电台 | 2030年3月4日"
BLAST = "青岚化工厂爆炸致12人死亡"
LISTS = "abcde"


def chatter(count):
    return [f"第{n}个{chr(0x4E00 + 97 * n)}{chr(0x6000 + 89 * n)}好看" for n in range(count)]


@pytest.fixture(autouse=True)
def five_lists(world):
    for key in ("categories", "min_score", "prefer"):
        del world.channel[key]
    world.channel["max_first_pass"] = 0
    world.settings |= {"search": [], "alerts": {}}
    for name in LISTS:
        world.hot_list("开场", name=name)
    world.run()


def list_everywhere(world, *titles):
    for name in LISTS:
        world.hot_list(*titles, name=name)


def test_a_major_story_goes_out_at_first_sight_from_low_on_one_list(world):
    world.hot_list(*chatter(24), MAJOR, name="a")
    world.run()
    assert world.telegram.headlines() == [MAJOR]


@pytest.mark.parametrize(("prefer", "posted"), [("news", MAJOR), ("Popular", TRIVIA)])
def test_a_triviality_on_top_of_every_list_is_only_popular(world, prefer, posted):
    world.channel["prefer"] = prefer
    list_everywhere(world, TRIVIA)
    world.hot_list(TRIVIA, *chatter(24), MAJOR, name="a")
    world.run()
    assert world.telegram.headlines() == [posted]


def test_a_min_score_of_zero_posts_it_all_the_news_first(world):
    world.channel["min_score"] = 0
    world.hot_list(TRIVIA, MAJOR, name="a")
    world.run()
    assert world.telegram.headlines() == [MAJOR, TRIVIA]


def test_whoever_keeps_entertainment_gets_the_hottest_of_it(world):
    world.channel["categories"] = "all"
    list_everywhere(world, GOSSIP)
    world.hot_list(GOSSIP, "陈星野演唱会造型", name="a")
    world.run()
    assert world.telegram.headlines() == [GOSSIP]


def test_another_language_is_scored_by_its_heat_alone(world):
    title = "Tidewater rewrites its compiler"
    world.hot_list(title, name="a")
    assert world.run().outputs["posted"] == 0
    world.hot_list(title, name="b")
    world.run()
    assert world.decisions(title)[-1].reason.startswith("score 2.00 = (b #1 1.00 + a #1 1.00);")


def test_a_roundup_does_not_pass_the_floor(world):
    list_everywhere(world, ROUNDUP)
    assert world.run().outputs["posted"] == 0


def test_the_post_has_the_plainest_title_with_the_latest_toll(world):
    titles = ("如何看待澄川县发生7.1级地震？", "澄川县发生7.1级地震 已致9人遇难", MAJOR)
    for name, title in zip(LISTS, titles, strict=False):
        world.hot_list(title, name=name)
    world.run()
    assert world.telegram.headlines() == [MAJOR]


@pytest.mark.parametrize(
    ("worse", "better"),
    [
        ("岚江市山体滑坡已致5人失联 救援正在进行", "岚江市山体滑坡已致47人失联"),
        ("塔兰国强震已致8000人遇难", "塔兰国强震已致1.2万人遇难"),
        ("如何看待澄川县发生7.1级地震，致 38 人遇难的旧事会重演吗？", "澄川县发生7.1级地震"),
        ("官方通报青岚化工厂爆炸", "青岚化工厂发生爆炸"),
        ("早报丨央行宣布降准0.5个百分点；国务院发布新规", "央行宣布降准0.5个百分点"),
    ],
)
def test_of_two_titles_only_the_better_is_posted(world, worse, better):
    for name, title in zip(LISTS, (worse, worse, better), strict=False):
        world.hot_list(title, name=name)
    world.run()
    assert world.telegram.headlines() == [better]


def test_more_missing_are_a_reply_until_there_are_dead(world):
    tolls = ("5人失联", "47人失联", "3人遇难 44人失联", "3人遇难 50人失联")
    titles = [f"岚江市山体滑坡已致{toll}" for toll in tolls]
    for title in titles:
        list_everywhere(world, title)
        world.run(hours_later=1)
    assert world.telegram.headlines() == titles[:3]


def test_other_news_with_a_few_of_a_posts_words_is_neither_held_nor_a_reply(world):
    titles = ["塔兰港一油库发生爆炸", "响水化工厂发生爆炸"]
    for title in titles:
        list_everywhere(world, title)
        world.run(hours_later=1)
    assert [(p.headline, p.reply_to) for p in world.telegram.posts] == [(t, None) for t in titles]


def test_an_own_min_score_still_asks_for_several_lists(world):
    world.channel["min_score"] = 3
    for name, posted in (("a", 0), ("b", 1)):
        world.hot_list(MAJOR, name=name)
        assert world.run().outputs["posted"] == posted


def test_a_hot_reaction_never_goes_before_or_in_place_of_its_news(world):
    world.hot_list(*chatter(40), DOUBTFUL, name="a")
    for name in "bcd":
        world.hot_list("云帆汽车回应召回12万辆电动车", name=name)
    world.run()
    assert world.telegram.headlines() == [DOUBTFUL]


def test_a_posted_story_is_remembered_for_a_week(world):
    world.hot_list(MAJOR, name="a")
    world.run()
    list_everywhere(world, "开场")
    for _ in range(5):
        world.run(hours_later=24)
    list_everywhere(world, "澄川7.1级地震致35人遇难")
    world.run()
    assert world.telegram.headlines() == [MAJOR]


@pytest.mark.parametrize(("answer", "posted"), [("yes", [DOUBTFUL, MAJOR]), ("no", [MAJOR])])
def test_the_light_model_judges_only_the_doubtful(world, answer, posted):
    asked = set()
    world.use_light_model(lambda entry: asked.add(entry.get("title")) or answer)
    world.hot_list(DOUBTFUL, MAJOR, GOSSIP, name="a")
    world.run()
    assert (asked, sorted(world.telegram.headlines())) == ({DOUBTFUL}, posted)


def test_the_light_models_no_is_named_and_lasts_only_until_the_event_has_other_words(world):
    world.use_light_model(lambda entry: "no")
    world.hot_list(DOUBTFUL, name="a")
    world.run()
    assert "value 1.0 of 3 by the light model" in world.cli("why", "云帆").stdout
    world.use_light_model(lambda entry: "yes")
    world.hot_list("市场监管总局：责令云帆汽车召回12万辆电动车 存在起火隐患", name="b")
    assert world.run().outputs["posted"] == 1


def test_a_first_pass_spends_no_place_on_what_is_like_an_earlier_post(world):
    world.channel |= {"max_first_pass": 2, "categories": "all"}
    world.hot_list("青岚市地铁5号线今日开通", "青岚市地铁开通首日迎来乘客排队", TRIVIA, name="new")
    world.run()
    assert [post.reply_to for post in world.telegram.posts] == [None, None]
    assert TRIVIA in world.telegram.headlines()


@pytest.mark.parametrize(("language", "tag"), [("zh", "#安全"), ("en", "#safety")])
def test_the_hashtag_is_in_the_channels_language(world, language, tag):
    world.channel["language"] = language
    world.hot_list(MAJOR, name="a")
    world.run()
    assert world.telegram.posts[0].text.endswith(tag)


def test_why_gives_the_value_the_heat_and_the_words(world):
    world.hot_list(MAJOR, TRIVIA, name="a")
    world.run()
    told = world.cli("why", "澄川").stdout
    assert re.search(r"heat 1\.00, value 2\.\d of 3 by the words .*遇难", told)
    told = world.cli("why", "打工人").stdout
    assert re.search(r"it does not read as news \(prefer\)\n.*\n +heat 0\.92, value 0\.", told)


def test_rows_that_were_never_read_flood_neither_channel_nor_digest(world):
    world.settings["digests"] = [{"name": "daily", "at": "08:30"}]
    rows = [*chatter(10), MAJOR]
    world.hot_list(*rows, name="a")
    world.settings["sources"][0]["top"] = 10
    world.run()
    del world.settings["sources"][0]["top"]
    world.run()
    world.hot_list(*rows, BLAST, name="a")
    world.run()
    world.run(hours_later=13)
    post, digest = world.telegram.posts
    assert post.headline == BLAST
    assert (BLAST in digest.text, MAJOR in digest.text) == (True, False)
