import json

import pytest

from tests.service.editorial.test_patterns import HARD, SLOW
from tests.world.telegram import OPERATOR

PORT, RICE = "青岚港新码头启用！", "松川大米迎来丰收！"


def posted(report):
    return sorted(
        (post["channel"], title)
        for post in report.outputs["posts"]
        for title in (HARD, PORT, RICE)
        if title in post["text"]
    )


def alerts(world):
    return "\n".join(post.text for post in world.telegram.posts_in(OPERATOR))


@pytest.mark.parametrize("key", ["exclude", "include"])
def test_a_slow_pattern_holds_its_title_in_its_channel_until_it_is_mended(world, key):
    world.hot_list(HARD, PORT)
    world.channel |= {"include": ["码头"] * (key == "include")}
    world.channel.setdefault(key, []).append(SLOW)
    other = {"name": "other", "min_score": 0, "categories": "all", "prefer": "popular"}
    world.settings["channels"].append(other)
    report = world.run()
    assert posted(report) == [("main", PORT), ("other", HARD), ("other", PORT)]
    assert f"keywords of channel main: the pattern {SLOW} took too long" in report.error
    assert SLOW in alerts(world)
    assert posted(world.run(1)) == []
    [held] = [d for d in world.decisions(HARD) if d.channel == "main"]
    assert (held.outcome, SLOW in held.reason) == ("held", True)
    world.channel[key] = []
    report = world.run(1)
    assert (posted(report), report.status) == ([("main", HARD)], "succeeded")
    assert "✅" in alerts(world)


def test_a_title_that_is_never_judged_expires_with_the_cause(world):
    world.hot_list(HARD)
    world.channel["exclude"] = [SLOW]
    world.run()
    world.run(13)
    last = world.decisions(HARD)[-1]
    assert (last.outcome, SLOW in last.reason) == ("expired", True)
    assert world.run(1).status == "succeeded"


@pytest.mark.parametrize(
    ("digest", "subject", "told"),
    [
        ({"exclude": [SLOW]}, "keywords", [PORT]),
        ({"sections": [{"title": "Ports", "include": [SLOW]}]}, "sections", [HARD, PORT]),
    ],
)
def test_a_digest_goes_out_and_names_its_slow_pattern(world, digest, subject, told):
    world.hot_list(HARD, PORT)
    world.channel["sources"] = []
    world.settings |= {"models": [], "digests": [{"at": "21:00", "categories": "all", **digest}]}
    world.run()
    report = world.run(2)
    assert posted(report) == [("main", title) for title in told]
    assert f"{subject} of digest daily: the pattern {SLOW}" in report.error
    assert SLOW in alerts(world)


def test_run_and_doctor_name_a_line_of_several_words(world):
    line = "码头 大米"
    (world.folder / "words.txt").write_text(f"Vision Pro\n{line}\n", encoding="utf-8")
    world.channel["keyword_file"] = str(world.folder / "words.txt")
    world.hot_list(PORT, RICE)
    [warning] = world.run().outputs["warnings"]
    assert f"words.txt: line 2: `{line}` matches only as a whole; write one word a line" in warning
    checks = json.loads(world.cli("doctor", "--json").stdout)["checks"]
    assert [f"{c['detail']}; {c['fix']}" for c in checks if c["subject"] == "keywords"] == [warning]
