import json
import tomllib
from xml.etree import ElementTree

import pytest

from channels.message import Link
from service.config.load import ConfigError, validated
from service.context.view import open_view
from service.operator.members import configured_roster
from service.pipeline.trial import scratch_pass
from service.sources.opml import export_opml, import_opml
from service.sources.opml_file import Skipped
from service.stages.digest.plan import plan, sections_of
from service.store.digests import DigestItem
from tests.world.programs import TRIGGER_TOKEN

GROUPS = {
    "chips": "Tech/Hardware",
    "robots": ["Tech / AI", "Favourites"],
    "Tech": [],
    "bread": "烘焙、美食",
    "loose": [],
}


def feeds(groups):
    return [
        {"name": name, "kind": "feed", "url": f"https://a.example/{name}", "group": group}
        for name, group in groups.items()
    ]


@pytest.mark.parametrize(
    ("named", "read"),
    [
        (["Tech"], ["chips", "robots", "Tech"]),
        (["Tech/AI"], ["robots"]),
        (["Hardware", "loose"], ["chips", "loose"]),
        ("Favourites, 烘焙、美食", ["robots", "bread"]),
        ([], []),
    ],
)
def test_a_group_is_named_as_a_source_is(named, read):
    entry = {"sources": named}
    digest = entry | {"sections": [entry | {"title": "Mine"}]}
    settings = validated({"sources": feeds(GROUPS), "channels": [entry], "digests": [digest]})
    for reader in (*settings.channels, *settings.digests):
        assert list(filter(reader.reads, GROUPS)) == read
    assert list(settings.source_names.sources(settings.digests[0].sections[0].sources)) == read


def test_an_outermost_group_keeps_its_name_from_an_inner_one():
    names = validated({"sources": feeds({"a": "AI", "b": "Tech/AI"})}).source_names
    assert list(names.sources(["AI"])) == ["a"]


@pytest.mark.parametrize(
    ("name", "fix"),
    [("TECH/ai", "did you mean `Tech/AI`?"), ("Favorites", "`Favourites`?"), ("?", ", …")],
)
def test_an_unknown_name_gets_a_suggestion(name, fix):
    sources = feeds({f"f{n}": [] for n in range(200)} | GROUPS)
    digest = {"sections": ["World", {"title": "Mine", "sources": [name]}]}
    with pytest.raises(ConfigError, match=r"sections\[1\].sources: no source or group") as error:
        validated({"sources": sources, "digests": [digest]})
    assert str(error.value).endswith(fix)


@pytest.fixture
def filed(world):
    world.hot_list("青岚市地铁5号线开通", group="news")
    world.hot_list("澄川县发生4.8级地震", name="second", group="news/local")
    world.hot_list("星槎三号卫星发射成功", name="third")
    return world


def test_a_channel_a_command_and_a_trigger_name_groups(filed):
    filed.channel["sources"] = ["local"]
    answer = (
        filed.app()
        .test_client()
        .post(
            "/v1/workflows/run",
            json={"inputs": {"sources": "news"}},
            headers={"Authorization": f"Bearer {TRIGGER_TOKEN}"},
        )
    )
    assert answer.json["data"]["outputs"]["sources"] == 2
    assert filed.telegram.headlines() == ["澄川县发生4.8级地震"]
    rows = json.loads(filed.cli("scrape", "news", "--json").stdout)
    assert [row["source"] for row in rows] == ["weibo", "second"]
    listed = json.loads(filed.cli("sources", "--json").stdout)["sources"]
    assert [source["group"] for source in listed] == [["news"], ["news/local"], []]


def test_a_changed_group_leaves_sources_and_channels_as_they_were(filed):
    filed.channel["sources"] = ["news"]
    filed.run()
    before = configured_roster(open_view(filed.runner().services))
    filed.settings["sources"][1]["group"] = "elsewhere"
    assert configured_roster(open_view(filed.runner().services)) == before
    assert filed.run(0.1).outputs["new"] == 0


def imported(body):
    results = list(import_opml(f"<opml><body>{body}</body></opml>".encode(), ()))
    entries = tomllib.loads("".join(r for r in results if isinstance(r, str)))["sources"]
    return entries, [r.title for r in results if isinstance(r, Skipped)]


def outline(name, more="/"):
    return f'<outline text="{name}" xmlUrl="https://a.example/{name}" {more}>\n'


def folder(title, *inner):
    return f'<outline title="{title}">\n{"".join(inner)}</outline>\n'


A, B, C = map(outline, "abc")
FILES = {
    "nested": (folder("T", folder("AI", A), B) + C, ["T/AI", "T", None]),
    "in two folders": (
        folder("Z", A) + folder("M", B) + folder("K", A, C),
        [["Z", "K"], "M", "K"],
    ),
    "one name twice": (folder("T", A, B) + folder("T", B, C), ["T", "T", "T"]),
    "categories": (outline("a", 'category="/T/AI, fun" /') + B, [["T/AI", "fun"], None]),
    "odd names": (
        folder(" R&D,  2030 ", A) + folder("", B) + folder("a /> b", C),
        ["R&D 2030", None, "a/> b"],
    ),
    "empty folders": ('<outline text="E"/>' + folder("F") + A, [None]),
    "end tags": (folder("T", outline("a", "></outline"), B) + C, ["T", "T", None]),
    "a feed in a feed": (folder("T", outline("a", ""), B, "</outline>", C), ["T", "T", "T"]),
    "a lost slash": (folder("T", A, outline("b", "")) + folder("U", C), ["T", "T", "U"]),
}


@pytest.mark.parametrize("case", FILES)
def test_folders_become_groups_and_survive_an_export(case):
    body, groups = FILES[case]
    entries, skipped = imported(body)
    assert ([entry.get("group") for entry in entries], skipped) == (groups, [])
    exported = export_opml(validated({"sources": entries}).sources)
    assert tomllib.loads("".join(import_opml(exported, ())))["sources"] == entries


def test_an_export_has_folders_within_folders():
    root = ElementTree.fromstring(export_opml(validated({"sources": feeds(GROUPS)}).sources))
    for path in ("outline[@text='Tech']/outline[@text='AI']", "outline[@text='Favourites']"):
        assert [feed.get("text") for feed in root.find(f"body/{path}")] == ["robots"]


def test_a_folder_that_never_ends_is_named():
    assert imported(f'<outline text="T">{A}{folder("U", B)}')[1] == ["the end of the folder T"]


def test_an_address_is_no_title():
    url = "https://a.example/rss?token=private"
    assert imported(f'<outline text="{url}" xmlUrl="{url}"/>')[0][0]["name"] == "a.example"


@pytest.mark.parametrize(
    ("groups", "named", "titles"),
    [
        (GROUPS, None, {"Tech": ("chips", "robots"), "烘焙、美食": ("bread",)}),
        (GROUPS, ["Hardware", "Favourites"], {"Tech": ("chips",), "Favourites": ("robots",)}),
        ({"a": "Mine/X", "b": "Mine/Y/Z", "c": []}, None, {"X": ("a",), "Y": ("b",)}),
        ({"a": "world", "b": "Uncategorized"}, None, {"World": ("a",)}),
        ({"a": "Mine/X", "b": "Mine/未分类"}, None, {"X": ("a",)}),
        ({"a": "X", "b": "X"}, None, {}),
    ],
)
def test_folders_are_the_sections_of_a_digest_that_has_none(groups, named, titles):
    [digest] = validated({"sources": feeds(groups), "digests": [{"sources": named}]}).digests
    assert {s.title: s.sources for s in sections_of(digest, "en") if s.sources} == titles


def placed(world, sections, *items):
    """Each item is a title and its sources. The model would put all in 国际."""
    world.settings |= {"sources": feeds(GROUPS), "digests": [{"sections": sections}]}
    world.use_light_model(lambda entry: "国际")
    known = {"category": "tech", "link": Link("", ""), "evidence": ()}
    items = [DigestItem(event=t, titles=(t,), sources=tuple(s), **known) for t, *s in items]
    with scratch_pass(world.runner().services) as run:
        return plan(run, run.settings.digests[0], items, "zh", run.deadline(1))


def test_a_sections_sources_count_for_more_than_the_model(world):
    sections = [
        {"title": "电池", "include": ["battery"]},
        {"title": "Tech", "sources": ["Hardware"]},
        {"title": "厨房", "sources": ["bread"], "include": ["oven"]},
        "国际",
    ]
    assert placed(
        world,
        sections,
        ("A chip for an oven", "chips"),
        ("A chip for a battery", "chips"),
        ("Rye by a chip", "loose", "bread", "chips"),
        ("A summit", "loose"),
    ) == ("Tech", "电池", "厨房", "国际")
    assert len(world.models.calls) == 1


def test_a_section_of_sources_takes_nothing_else(world):
    sections = [{"title": "Tech", "sources": ["Hardware"]}]
    assert placed(world, sections, ("A chip", "loose")) == ("其他",)


def test_with_no_sections_a_feed_goes_under_its_folder(world):
    items = ("A chip", "chips"), ("Rye", "bread"), ("A summit", "Tech")
    assert placed(world, [], *items) == ("Tech", "烘焙、美食", "国际")
