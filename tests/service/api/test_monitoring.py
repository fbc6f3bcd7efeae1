import json

from prometheus_client.parser import text_string_to_metric_families

from tests.world.programs import TRIGGER_TOKEN
from tests.world.server import Answer

METRO, QUAKE = "青岚市地铁5号线开通", "澄川县发生4.8级地震"


def metrics(world):
    client = world.app().test_client()
    assert client.get("/metrics").status_code == 401
    text = client.get("/metrics", headers={"Authorization": f"Bearer {TRIGGER_TOKEN}"}).text
    samples = (s for family in text_string_to_metric_families(text) for s in family.samples)
    return {(sample.name, *sample.labels.values()): sample.value for sample in samples}


def test_metrics_outlast_a_restart_and_tell_of_a_dead_store(world, redis_server):
    world.settings["store"]["url"] = redis_server.url
    world.channel["max_per_pass"] = 1
    world.hot_list(METRO, QUAKE)
    world.source('a "blog"', "feed", Answer(status=404))
    world.run()
    world.run(dry_run=True)
    found = metrics(world)
    assert {
        ("hotbrief_passes_total", "partial-succeeded"): 1,
        ("hotbrief_passes_total", "failed"): 0,
        ("hotbrief_posts_total", "main"): 1,
        ("hotbrief_tokens_total",): 120,
        ("hotbrief_source_up", "weibo"): 1,
        ("hotbrief_source_up", 'a "blog"'): 0,
        ("hotbrief_backlog", "main", "pending"): 1,
    }.items() <= found.items()
    assert found["hotbrief_stage_seconds", "scrape"] > 0
    assert 0 < found["hotbrief_last_success_timestamp_seconds",] - world.now < 150
    assert all(name.startswith("hotbrief_") for name, *_ in found)
    redis_server.stop()
    assert metrics(world) == {("hotbrief_store_up",): 0}


def test_json_logs_carry_the_run_id(world):
    world.settings["log_format"] = "json"
    world.source("blog", "feed", Answer(status=404))
    service = world.serve()
    report = service.trigger()
    start, *entries = map(json.loads, service.log.splitlines())
    assert start["run_id"] is None
    assert {entry["run_id"] for entry in entries} == {report["id"]}


def test_a_redis_that_may_forget_is_warned_of(world, redis_server):
    world.settings["store"]["url"] = redis_server.url
    world.hot_list(METRO)
    assert world.run().outputs["warnings"] == []
    for setting in (
        ("appendonly", "no"),
        ("maxmemory", "99mb"),
        ("maxmemory-policy", "volatile-lru"),
    ):
        redis_server.client.config_set(*setting)
    result = world.cli("run")
    assert result.returncode == 0
    assert "`appendonly yes`" in result.stderr
    assert "noeviction" in result.stderr
