import json
import time
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from service.config.digests import DigestSettings
from service.config.load import load_settings
from service.stages.digest.schedule import window
from service.store.digests import EDITIONS, edition_id
from service.store.events import EVENTS
from tests.world.programs import TRIGGER_TOKEN
from tests.world.server import Answer
from tests.world.telegram import CHANNEL, FORUM, OPERATOR, refusal

QUAKE, ROCKET, BANK = "澄川县发生4.8级地震", "星槎三号卫星发射成功", "望舒银行宣布降息"
GOSSIP = "新剧云间客大结局 主演发文"
TO_MORNING = 12.6


@pytest.fixture
def daily(world):
    """At 20:00 four events are listed, and the budget lets only the first out."""
    digest = {"name": "daily", "at": "08:30", "prefer": "popular"}
    world.settings["digests"] = [digest]
    world.settings["alerts"]["silent_hours"] = 0
    world.channel |= {"max_first_pass": 1}
    world.hot_list(QUAKE, ROCKET, BANK, GOSSIP)
    return digest


def digests(world, chat=CHANNEL):
    return [post for post in world.telegram.posts_in(chat) if "每日简报" in post.text[:20]]


def edition(world, day="2030-03-05"):
    return EDITIONS.get(world.runner().services.store, edition_id("daily", day))


def entry(title):
    return f"• {title}", f"摘要：据报道，{title}，涉及12个街区。 · paper.example · 微博"


def tasks(report):
    return [call["task"] for call in report.outputs["calls"]]


@pytest.mark.usefixtures("on_each_store", "daily")
def test_the_first_pass_after_its_time_sends_it_once(world):
    assert [world.run(hours) and len(digests(world)) for hours in (0, 12.4, 0.2, 0.2)] == [
        0,
        0,
        1,
        1,
    ]
    [post] = digests(world)
    assert post.text.splitlines() == [
        "每日简报 · 2030-03-05",
        *(f"▸ 要点：{title}" for title in (QUAKE, ROCKET, BANK)),
        *("", "财经", *entry(BANK), "", "科技", *entry(ROCKET), "", "社会", *entry(QUAKE)),
    ]
    assert "https://t.me/news/1" in post.links
    assert sorted(world.search.queries) == sorted([QUAKE, ROCKET, BANK])
    left_out = {c.title: str(c.left_out) for c in edition(world).candidates if c.left_out}
    assert list(left_out) == [GOSSIP]
    assert "entertainment" in left_out[GOSSIP]


@pytest.mark.usefixtures("daily")
def test_with_no_model_it_quotes_and_is_whole(world):
    world.settings["models"] = []
    world.run()
    assert world.run(TO_MORNING).status == "succeeded"
    [post] = digests(world)
    assert f"▸ {QUAKE}\n" in post.text
    assert f"“据报道，{QUAKE}，涉及12个街区。”" in post.text


@pytest.mark.usefixtures("daily")
@pytest.mark.parametrize("hours_asleep", [18, 3 * 24 + 18, 3 * 24 + 12.2])
def test_after_a_sleep_there_is_one_digest_and_no_storm(world, hours_asleep):
    world.run()
    world.hot_list("南浦港口今日复航")
    for hours in (hours_asleep, 0.2, 0.2):
        world.run(hours)
    [post] = digests(world)
    assert QUAKE in post.text


def test_what_a_digest_told_comes_again_only_as_a_development(world, daily):
    world.hot_list(QUAKE, "栖霞山体滑坡致3人遇难")
    world.run()
    world.run(TO_MORNING)
    world.hot_list(QUAKE, "栖霞山体滑坡致30人遇难", name="other")
    world.run(1)
    world.run(23)
    _, second = digests(world)
    assert ("30人遇难" in second.text, QUAKE in second.text) == (True, False)
    assert "the digest of 2030-03-05 told it" in [
        str(c.left_out) for c in edition(world, "2030-03-06").candidates
    ]


@pytest.mark.parametrize(
    ("start", "at", "hours"), [("03-29", "02:30", [24, 24, 23]), ("10-25", "02:30", [24, 24, 25])]
)
def test_a_change_of_the_clocks_gives_one_digest_a_day_and_leaves_no_gap(
    world, daily, start, at, hours
):
    zone = ZoneInfo("Europe/Berlin")
    world.settings |= {"timezone": zone.key, "models": [], "search": []}
    daily["at"] = at
    world.now = datetime.fromisoformat(f"2030-{start}T12:00").replace(tzinfo=zone).timestamp()
    for hour in range(24):
        world.feed({"title": f"Note {hour}", "guid": f"{hour}"})
        world.hot_list(f"第{hour}号")
        world.run(3)
    days = [datetime.fromisoformat(post.headline[-10:]).date() for post in digests(world)]
    spans = [window(DigestSettings(at=at), day, zone) for day in days]
    assert [(end - begin) / 3600 for begin, end in spans] == hours
    assert [begin for begin, _ in spans[1:]] == [end for _, end in spans[:-1]]


def test_the_light_model_places_items_only_in_sections_that_exist(world, daily):
    daily["sections"] = ["Space", {"title": "Money", "include": ["银行"]}]
    world.run()
    world.use_light_model(lambda entry: "space" if "卫星" in entry["title"] else "Weather")
    world.run(TO_MORNING)
    sections = edition(world).message.sections
    assert [(s.title, [e.headline for e in s.entries]) for s in sections] == [
        ("Space", [ROCKET]),
        ("Money", [BANK]),
        ("其他", [QUAKE]),
    ]


@pytest.mark.usefixtures("daily")
def test_an_invented_line_or_point_never_appears(world):
    world.run()
    world.settings["search"] = []  # so that only the post has evidence
    world.models.line = lambda item: {"text": "地震造成30人死亡。", "sources": [1]}
    assert tasks(world.run(TO_MORNING)) == ["section", "section", "points"]
    [post] = digests(world)
    assert "30人" not in post.text
    assert f"▸ {QUAKE}" in post.text


@pytest.mark.usefixtures("daily")
def test_a_failed_section_falls_back_and_marks_it_partial(world):
    world.run()
    world.models.fault = Answer({"error": "Content Exists Risk"}, 400)
    assert world.run(TO_MORNING).status == "partial-succeeded"
    [post] = digests(world)
    assert all(words in post.text for words in (QUAKE, "paper.example", "部分内容"))


@pytest.mark.usefixtures("daily")
def test_a_slow_model_finishes_over_several_passes_and_repeats_no_step(world):
    def one_answer_a_pass(call):
        return (
            world.models.handle(call) if answers and answers.pop() else Answer(world.models.drip())
        )

    world.channel["max_first_pass"] = 2
    world.run()
    world.settings["search"] = []  # so that only the posts have evidence
    world.settings["pass_seconds"], world.models.fault, answered = 4, one_answer_a_pass, []
    for hours in (TO_MORNING, 0.2, 0.2):
        assert digests(world) == []
        answers = [True]
        answered += [
            call["task"] for call in world.run(hours).outputs["calls"] if not call["error"]
        ]
    assert (answered, len(digests(world))) == (["section", "section", "points"], 1)
    assert not edition(world).message.is_partial


@pytest.mark.usefixtures("daily")
def test_a_model_that_never_answers_delays_it_by_two_passes(world):
    world.run()
    world.settings["pass_seconds"] = 3
    world.models.fault = lambda call: Answer(world.models.drip())
    assert [world.run(hours) and len(digests(world)) for hours in (TO_MORNING, 1, 1)] == [0, 0, 1]
    assert edition(world).message.is_partial


def test_a_long_digest_resumes_at_the_part_that_failed(world, daily):
    daily["max_items"] = 150
    world.channel["max_first_pass"] = 0
    world.settings |= {"models": [], "sources": []}
    world.feed(
        *(
            {
                "title": f"Note {n}",
                "link": f"https://blog.example/{n}",
                "description": f"{n}字" * 30,
            }
            for n in range(150)
        )
    )
    world.run()
    world.telegram.faults = [None, refusal(429, "Too Many Requests", retry_after=600)]
    world.run(TO_MORNING)
    assert len(world.telegram.posts) == 1
    world.run(1)
    parts = world.telegram.posts
    assert [p.headline for p in parts] == [f"({n}/{len(parts)})" for n in range(1, len(parts) + 1)]
    assert sum(len(part.text) for part in parts) > 12_000
    assert all(part.text.splitlines()[1].startswith("• ") for part in parts[1:])
    assert len({link for part in parts for link in part.links}) == 150


@pytest.mark.usefixtures("daily")
def test_a_failed_send_is_retried_alone_and_costs_no_budget_or_tokens(world):
    forum = {"name": "forum", "kind": "telegram", "chat": FORUM, "sources": [], "max_per_day": 0}
    world.settings["channels"].append(forum | {"include": ["nothing"]})
    world.run()
    world.telegram.kicked_from.add(FORUM)
    world.run(TO_MORNING)
    world.telegram.kicked_from.clear()
    assert tasks(world.run(1)) == []
    assert (len(digests(world)), len(digests(world, FORUM))) == (1, 1)


def test_the_endpoint_can_ask_for_one_and_a_dry_run_shows_it(world, daily):
    def trigger(**inputs):
        headers = {"Authorization": f"Bearer {TRIGGER_TOKEN}"}
        client = world.app().test_client()
        return client.post("/v1/workflows/run", json={"inputs": inputs}, headers=headers)

    daily["at"] = "21:00"
    posts = trigger(digest=True, dry_run=True).json["data"]["outputs"]["posts"]
    assert ([post["title"] for post in posts], digests(world)) == (
        [QUAKE, "每日简报 · 2030-03-04"],
        [],
    )
    assert [trigger(digest=name).status_code for name in ("daily", "true", "dialy")] == [
        200,
        200,
        400,
    ]
    assert trigger(digest_date="2030-03-06").status_code == 400
    world.run(2)
    assert len(digests(world)) == 1


@pytest.fixture
def today(world, daily):
    """The window ends at the end of the real day, and commands can be run."""
    world.now = time.time()
    hours_east = 12 - datetime.fromtimestamp(world.now, ZoneInfo("UTC")).hour
    world.settings["timezone"] = f"Etc/GMT{-hours_east:+}"
    daily["at"] = "23:00"
    world.run()
    return daily


@pytest.mark.usefixtures("today")
def test_the_command_prints_before_it_is_due_and_sends_once_unless_forced(world):
    assert "<h1" in world.cli("digest", "--format", "html").stdout
    calls = len(world.models.calls)
    assert world.cli("digest", "--format", "markdown").stdout.startswith("# 每日简报")
    assert len(json.loads(world.cli("digest", "--json").stdout)["candidates"]) == 4
    assert digests(world) == []
    for flags, count in (([], 1), ([], 1), (["--force"], 2)):
        assert world.cli("digest", "--send", *flags).returncode == 0
        assert len(digests(world)) == count
        assert (len(world.models.calls) > calls) == bool(flags)
    assert world.cli("digest", "--date", "2001-01-01").returncode == 2


def test_a_draft_waits_for_approval(world, today):
    today |= {"needs_approval": True, "at": "14:00"}
    world.run(2.5)
    world.run(0.2)
    [notice] = world.telegram.posts_in(OPERATOR)
    assert ("hotbrief digest --name daily" in notice.text, digests(world)) == (True, [])
    world.telegram.kicked_from.add(CHANNEL)
    assert "not sent" in world.cli("digest", "--send").stderr
    world.telegram.kicked_from.clear()
    world.run()
    assert len(digests(world)) == 1


def test_the_themed_example_loads():
    example = Path(__file__).parents[3] / "deploy/finance-digest.toml"
    [digest] = load_settings(example, {"HOTBRIEF_TELEGRAM__TOKEN": "1:a"}).digests
    assert digest.sections[1].keywords.judge(["美股收涨"]).group


@pytest.mark.usefixtures("daily")
def test_a_denial_takes_the_place_of_its_rumour(world):
    for name in ("weibo", "other"):
        world.hot_list("网传望舒银行即将破产清算", name=name)
    world.run()
    world.hot_list("望舒银行辟谣即将破产清算")
    world.run(1)
    world.run(TO_MORNING)
    [post] = digests(world)
    assert ("辟谣" in post.text, "网传" in post.text) == (True, False)


@pytest.mark.usefixtures("daily")
def test_with_one_pass_a_day_it_has_what_that_pass_read(world):
    world.run(TO_MORNING)
    world.hot_list("南浦港口今日复航")
    world.run(24)
    assert "南浦港口" in digests(world)[-1].text


def test_asking_early_loses_nothing(world, daily):
    daily["at"] = "23:00"
    asked = (DigestSettings(**daily), None)
    world.hot_list(GOSSIP)
    assert "no event in its window" in world.run(digest=asked).error
    world.hot_list(QUAKE)
    world.run(0.5, digest=asked)
    world.hot_list(ROCKET)
    for hours in (1, 2, 12, 12):
        world.run(hours)
    assert [(QUAKE in p.text, ROCKET in p.text) for p in digests(world)] == [
        (True, False),
        (False, True),
    ]


def test_on_a_first_day_the_command_shows_the_open_window(world, today):
    today["at"] = "08:30"
    assert QUAKE in world.cli("digest").stdout


def test_send_never_approves_what_could_not_be_read(world, today):
    today["needs_approval"] = True
    assert "now a draft" in world.cli("digest", "--send").stderr
    assert digests(world) == []
    assert "awaits approval" in world.run().outputs["warnings"][0]
    assert (world.cli("digest", "--send").returncode, len(digests(world))) == (0, 1)


def test_an_event_that_only_resembles_a_chosen_one_is_scored_lower_but_not_dropped(world, daily):
    alike = "澄川县地震台迁入新址 明年启用"
    world.hot_list(QUAKE, alike, ROCKET, BANK)
    world.run()
    store = world.runner().services.store
    first, second = (EVENTS.get(store, world.decisions(t)[0].event) for t in (QUAKE, alike))
    store.commit([EVENTS.put(second.id, replace(second, resembles=(first.id,)), 86_400)])
    world.run(TO_MORNING)
    assert [item.titles[0] for item in edition(world).items] == [QUAKE, ROCKET, BANK, alike]
