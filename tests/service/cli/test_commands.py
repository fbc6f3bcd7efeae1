import json

from tests.world.server import Answer
from tests.world.sites import hot_list

METRO = "青岚市地铁5号线开通"


def test_run_prints_posts_and_shows_progress_apart(world):
    del world.settings["channels"], world.settings["store"]
    world.hot_list(f"{METRO} [bold]\x1b[2J")
    result = world.cli("run")
    assert result.returncode == 0
    assert result.stdout.startswith(f"{METRO} [bold][2J\n")
    assert "✓ scrape" in result.stderr
    assert world.cli("run").stdout == ""


def test_run_json_is_the_endpoints_body_and_nothing_else(world):
    del world.settings["channels"]
    world.hot_list(METRO)
    assert METRO in world.cli("run", "--dry-run").stdout
    assert json.loads(world.cli("run", "--json").stdout)["data"]["outputs"]["posted"] == 1


def test_run_with_no_source_reachable_points_to_the_demo(world):
    world.source("weibo", "weibo", Answer(status=404))
    result = world.cli("run")
    assert result.returncode == 1
    assert "no source could be read" in result.stderr
    assert "./run.sh demo" in result.stderr


def test_a_wrong_configuration_exits_2_with_the_key_and_the_fix(world):
    world.channel["max_per_dya"], world.settings["language"] = 1, "en"
    result = world.cli("run", "--json")
    assert (result.returncode, result.stdout) == (2, "")
    assert "channels[0].max_per_dya: unknown key; did you mean `max_per_day`?" in result.stderr


def test_scrape_shows_every_item_live_or_from_a_file(world):
    titles = [f"话题{number}" for number in range(15)]
    world.hot_list(*titles)
    file = world.folder / "saved.json"
    file.write_text(json.dumps(hot_list(*titles)))
    for options in ((), ("--file", file)):
        rows = json.loads(world.cli("scrape", "weibo", "--json", *options).stdout)
        assert [(row["rank"], row["title"]) for row in rows] == list(enumerate(titles, 1))


def test_why_names_the_outcome(world):
    world.channel["max_first_pass"] = 0
    world.hot_list(METRO)
    world.cli("run")
    assert "baseline" in world.cli("why", "地鐵").stdout
    assert world.cli("why", "从未出现").returncode == 1


def test_the_demo_tells_each_event_once_and_ignores_the_configuration(world):
    result = world.cli("demo")
    assert result.returncode == 0
    assert result.stdout.count(f"\n{METRO}\n") == 1
    assert "0 new, 0 posted" in result.stdout
    assert world.telegram.calls == []
