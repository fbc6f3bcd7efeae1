"""`digest --until`, `--window-hours` and `--force`."""

import json
import time
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from functools import partial
from zoneinfo import ZoneInfo

import pytest

from prompts.labels import categories_prompt
from service.config.digests import DigestSettings
from service.context.judge import label
from service.operator.corrections import correcting
from service.stages.digest.window import asked_window
from service.store.usage import TOKENS
from tests.world.models import faithful_line

QUAKE, BANK = "澄川县发生4.8级地震", "望舒银行宣布降息"
ZONE = ZoneInfo("Asia/Shanghai")
NOW = datetime(2030, 3, 4, 20, tzinfo=ZONE)


@pytest.fixture
def daily(world):
    """It is about noon on the real clock, and the digest is due at night."""
    world.now = time.time() - 60
    world.settings["timezone"] = f"Etc/GMT{datetime.now(UTC).hour - 12:+}"
    world.settings["digests"] = [{"at": "23:00", "prefer": "popular"}]
    world.hot_list(QUAKE, BANK)
    world.run()
    return world.settings["digests"][0]


def stored(world):
    return {entry.key: entry.content for entry in world.runner().services.store.entries()}


def tokens(world):
    return sum(int(n) for key, n in stored(world).items() if key.startswith(TOKENS.key("")))


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("2030-03-04 09:15", "03-04 09:15"),
        (" 2030/3/4  9:15 ", "03-04 09:15"),
        ("2030年3月4日9：15", "03-04 09:15"),
        ("2030-03-04t09:15:00", "03-04 09:15"),
        ("2030-03-04T01:15:00Z", "03-04 09:15"),
        ("2030-03-04 10:15 +0900", "03-04 09:15"),
        ("2030-03-02", "03-02 08:30"),
        ("9:15", "03-04 09:15"),
        ("21:00", "03-03 21:00"),
        ("Now", "03-04 20:00"),
        (None, "03-04 20:00"),
    ],
)
def test_a_time_is_read_as_it_is_typed(typed, meant):
    start, end = asked_window(DigestSettings(), typed, None, NOW)
    assert (f"{datetime.fromtimestamp(end, ZONE):%m-%d %H:%M}", end - start) == (meant, 86_400)


@pytest.mark.parametrize(
    ("typed", "hours", "cause"),
    [
        *((t, 1, "not a time") for t in ("", "soon", "2030-13-01", "25:00", "3/4/30", "0001-1-1")),
        *((t, 1, "in the future") for t in ("2030-03-04 20:01", "9999-12-31 23:59")),
        *((None, n, "at most 744") for n in (0, -1, 745, float("nan"), float("inf"))),
    ],
)
def test_a_window_that_cannot_be_is_refused(typed, hours, cause):
    with pytest.raises(ValueError, match=cause):
        asked_window(DigestSettings(), typed, hours, NOW)


@pytest.mark.parametrize("other", [["--send"], ["--date", "2030-03-04"], ["--until", "soon"]])
def test_a_wrong_use_exits_2(world, other):
    result = world.cli("digest", "--window-hours", 5, *other)
    assert (result.returncode, other[0] in result.stderr) == (2, True)


@pytest.mark.usefixtures("on_each_store")
def test_a_window_leaves_only_its_cost(world, daily):
    daily["folder"] = str(world.folder / "reports")
    before, spent, posts = stored(world), tokens(world), len(world.telegram.calls)
    result = world.cli("digest", "--window-hours", 168, "--format", "markdown")
    assert (f"摘要：据报道，{QUAKE}" in result.stdout, result.stderr) == (True, "")
    changed = {key for key, value in stored(world).items() if before.get(key) != value}
    assert {key.partition(":")[0] for key in changed} == {"tokens", "calls"}
    assert tokens(world) > spent
    assert (len(world.telegram.calls), (world.folder / "reports").exists()) == (posts, False)


def test_a_week_has_what_the_dailies_told(world):
    world.settings |= {"digests": [{"prefer": "popular"}], "models": []}
    world.now = time.time() - 4 * 86_400
    world.hot_list(QUAKE)
    for hours in (0, 24, 24):
        world.run(hours)
    assert any(key.startswith("work:main:digest:") for key in stored(world))
    assert QUAKE in world.cli("digest", "--window-hours", 168).stdout
    assert QUAKE not in world.cli("digest", "--until", "now").stdout


def test_a_window_long_past_takes_entries_by_their_dates(world):
    world.now = time.time()
    world.settings["models"] = []
    then = datetime.now(ZONE) - timedelta(days=200)
    world.feed(
        {"title": QUAKE, "pubDate": format_datetime(then - timedelta(hours=2))},
        {"title": BANK, "pubDate": format_datetime(then + timedelta(hours=2))},
    )
    world.run()
    result = world.cli("digest", "--until", f"{then:%Y-%m-%d %H:%M}", "--json")
    answer = json.loads(result.stdout)
    assert [candidate["title"] for candidate in answer["candidates"]] == [QUAKE]
    assert answer["date"] == str(then.date())
    assert "store.retention_days" in result.stderr


@pytest.mark.usefixtures("daily")
def test_force_asks_both_models_again_and_its_answers_stand(world):
    world.use_light_model(lambda entry: "国际")
    first = world.cli("digest").stdout
    world.use_light_model(lambda entry: "科技")
    world.models.line = lambda item: (line := faithful_line(item)) | {"text": line["text"][3:]}
    assert world.cli("digest").stdout == first
    forced = world.cli("digest", "--force").stdout
    assert [("国际" in text, "摘要：" in text) for text in (first, forced)] == [
        (True, True),
        (False, False),
    ]
    assert world.cli("digest").stdout == forced


@pytest.mark.usefixtures("daily")
def test_an_empty_answer_is_a_failure_and_is_not_kept(world):
    world.models.line = lambda item: {"text": "…", "sources": [1]}
    assert json.loads(world.cli("digest", "--json").stdout)["message"]["is_partial"]
    world.models.line = faithful_line
    assert "摘要：" in world.cli("digest").stdout


@pytest.mark.parametrize(("answer", "is_asked_again"), [("nonsense", True), ("sports", False)])
def test_labels_that_say_nothing_are_kept_only_briefly(world, answer, is_asked_again):
    world.use_light_model(lambda entry: answer)

    def calls(hours_later):
        world.now += hours_later * 3600
        with correcting(world.runner().services) as run:
            prompt = partial(
                categories_prompt, wording=run.settings.wording(), categories=["sports"]
            )
            label(run, [QUAKE], prompt)
            return len(run.models.calls)

    assert [calls(hours) for hours in (0, 0.2, 2)] == [1, 0, is_asked_again]
