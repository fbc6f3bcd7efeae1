import json

import pytest

from service.store.ledger import read_ledger

METRO, REWORDED, QUAKE = "青岚市地铁5号线今日开通", "青岚地铁五号线开通了", "澄川县发生4.8级地震"


def line(hour, source, *titles):
    items = [{"rank": rank, "title": title} for rank, title in enumerate(titles, 1)]
    at = f"2030-03-04T{hour:02}:00:00+08:00"
    return json.dumps({"at": at, "source": source, "items": items}, ensure_ascii=False) + "\n"


LINES = line(8, "one", METRO, QUAKE) + line(9, "two", REWORDED) + line(10, "two", "星槎卫星升空")


def replay(world, text, *options):
    file = world.folder / "timeline.jsonl"
    file.write_bytes(text.encode())
    return world.cli("replay", file, *options)


def decisions(result):
    assert result.returncode == 0, result.stderr
    return [json.loads(text) for text in result.stdout.splitlines()]


def test_a_replay_keeps_to_its_window_and_touches_nothing(world):
    found = decisions(replay(world, LINES, "--json", "--top", "1", "--to", "2030-03-04T10:00"))
    assert [(d["at"][11:13], d["title"], d["outcome"]) for d in found] == [
        ("08", METRO, "posted"),
        ("09", REWORDED, "merged"),
    ]
    assert world.telegram.calls == world.search.calls == world.models.calls == []
    assert not (world.folder / "store.db").exists()


def test_a_file_as_windows_saves_it_gives_the_same_bytes(world):
    saved = "\ufeff" + LINES.replace("\n", " \r\n\r\n")
    assert replay(world, saved, "--json").stdout == replay(world, LINES, "--json").stdout != ""


def test_the_preview_shows_the_posts_and_a_summary(world):
    output = replay(world, LINES, "--preview").stdout
    assert f"2030-03-04 08:00 in main\n{METRO}\n" in output
    assert "3 passes, 4 rows, 4 new items" in output


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (LINES + "{", "line 4"),
        (LINES + line(7, "one", QUAKE), "line 4: it is earlier"),
        ('{"at": "2030-03-04", "source": "a", "items": [{}]}', "items.0.title"),
    ],
)
def test_a_bad_line_is_named_before_anything_is_printed(world, text, named):
    result = replay(world, text, "--json")
    assert (result.returncode, result.stdout) == (1, "")
    assert named in result.stderr


def test_a_recorded_timeline_replays_to_the_decisions_of_the_live_passes(world):
    world.settings["timeline"] = {"record": True, "folder": str(world.folder / "days")}
    for count, titles in enumerate(([METRO], [QUAKE, METRO], [REWORDED])):
        world.hot_list(*titles)
        world.feed(*({"title": f"Note {n}", "guid": f"{n}"} for n in range(count)))
        world.run(hours_later=1)
    world.run(hours_later=1, dry_run=True)

    def without_ids(found):
        # A replay writes no briefs, of which a post's reason tells after its score.
        return [d | {"event": None, "reason": d["reason"].partition(";")[0]} for d in found]

    replayed = decisions(world.cli("replay", "--json"))
    assert (
        without_ids(replayed)
        == without_ids(d.as_json() for d in read_ledger(world.runner().services.store))
        != []
    )


def test_old_recordings_are_deleted_and_other_files_are_not(world):
    world.settings["timeline"] = {"record": True, "folder": str(world.folder), "keep_days": 2}
    (world.folder / "0-mine.jsonl.gz").touch()
    world.hot_list(METRO)
    for _ in range(4):
        world.run(hours_later=20)
    assert len(list(world.folder.glob("*.jsonl.gz"))) == 3 + 1
