import json
import re

import pytest

from tests.world.server import Answer

METRO = "青岚市地铁5号线开通"
SNIPPET = f"据报道，{METRO}，涉及12个街区。"


def only_post(world):
    [post] = world.telegram.posts
    return post


def test_a_brief_links_to_the_evidence_that_it_cites(world):
    world.search.articles = lambda query: [
        {"title": query, "text": f"{query}，设{n}座车站。", "url": f"https://site{n}.example/"}
        for n in (21, 22)
    ]
    world.models.write = lambda data: json.dumps({"summary": "全线设22座车站。", "sources": [2]})
    world.hot_list(METRO)
    assert world.run().tokens == 120
    assert "全线设22座车站。" in only_post(world).text
    assert only_post(world).links == ["https://site22.example/"]


def test_with_no_evidence_the_model_is_not_called(world):
    world.search.articles = lambda query: [
        {"title": "今日菜谱", "text": "番茄炒蛋的做法。", "url": "https://food.example/"}
    ]
    world.hot_list(METRO)
    assert world.run().status == "succeeded"
    assert world.models.calls == []
    assert only_post(world).text.startswith(f"{METRO}\n未找到背景资料。")
    assert only_post(world).links[0].startswith("https://s.weibo.com/weibo?q=")


def test_with_no_model_the_post_quotes_the_best_snippet(world):
    world.settings["models"] = []
    world.hot_list(METRO)
    assert world.run().status == "succeeded"
    assert f"“{SNIPPET}” — paper.example" in only_post(world).text


def test_a_dead_model_degrades_the_post_and_is_reported(world):
    world.settings["models"][0]["name"] = "gone"
    world.hot_list(METRO)
    report = world.run()
    assert report.status == "partial-succeeded"
    assert "model gone" in report.error
    assert f"“{SNIPPET}”" in only_post(world).text


def test_rate_limited_search_still_gives_a_post(world):
    world.settings["language"] = "en"
    world.search.fault = Answer(status=429)
    world.hot_list(METRO)
    report = world.run()
    assert report.status == "partial-succeeded"
    assert "search searxng: HTTP 429" in report.error
    assert [world.run().outputs["posted"] for _ in range(2)] == [0, 1]  # it waits twice
    assert "No background found." in only_post(world).text


def test_a_feed_entry_is_its_own_evidence(world):
    world.settings |= {"search": [], "models": []}
    link = "https://blog.example/1"
    world.feed({"title": "Tide tables", "link": link, "description": "<p>Now <b>free</b>.</p>"})
    world.run()
    assert "“Now free.” — blog" in only_post(world).text
    assert only_post(world).links == [link]


def test_a_slow_model_gets_two_more_passes_and_search_is_not_repeated(world):
    world.settings["pass_seconds"] = 5
    world.models.fault = lambda call: Answer(world.models.drip())
    world.hot_list(METRO)
    reports = [world.run() for _ in range(3)]
    assert [report.outputs["posted"] for report in reports] == [0, 0, 1]
    assert {report.status for report in reports} == {"partial-succeeded"}
    assert f"“{SNIPPET}”" in only_post(world).text
    assert world.search.queries == [METRO]


def test_a_bare_feed_title_is_not_searched(world):
    world.feed({"title": "v0.2.0", "link": "https://tool.example/0.2.0"})
    assert world.run().outputs["posted"] == 1
    assert world.search.queries == []


def test_an_entry_keeps_its_own_link_beside_three_cited_ones(world):
    world.search.articles = lambda query: [
        {"title": query, "text": f"{query}，第{n}站。", "url": f"https://site{n}.example/"}
        for n in range(3)
    ]
    world.models.write = lambda data: json.dumps({"summary": "全线通车。", "sources": [1, 2, 3]})
    world.feed({"title": METRO, "link": "https://blog.example/1"})
    world.run()
    assert only_post(world).links[2:] == ["https://blog.example/1"]


def test_a_channel_never_gets_the_text_of_a_source_that_it_does_not_read(world):
    world.settings["search"] = []
    world.settings["channels"].insert(0, {"name": "public", "sources": ["open"]})
    for name in ("private", "open"):
        entry = {"title": METRO, "link": "https://blog.example/1", "description": f"{name} text"}
        world.feed(entry, name=name)
    world.run()
    assert "open text" in world.terminal.getvalue()
    assert "private" not in world.terminal.getvalue()


def answering(world, *summaries):
    """The model gives these in turn. Returns the data that it was sent."""
    sent = []

    def write(data):
        sent.append(data)
        return json.dumps({"summary": summaries[len(sent) - 1], "sources": [1]})

    world.models.write = write
    world.hot_list(METRO)
    return sent


SOUND, INVENTED = "新线路涉及十二个街区。", "事故造成30人死亡。"


@pytest.mark.parametrize(
    ("answers", "shown", "result"),
    [
        ([SOUND], SOUND, "passed"),
        ([INVENTED, SOUND], SOUND, "repaired"),
        ([SOUND + INVENTED, INVENTED], SOUND, "shortened"),
        ([INVENTED, INVENTED], f"“{SNIPPET}”", "quoted"),
        (["详见 https://spam.example 或 @spam。"] * 2, f"“{SNIPPET}”", "quoted"),
        ([METRO + "。"] * 2, f"“{SNIPPET}”", "quoted"),
    ],
)
def test_one_repair_then_the_sentence_goes_then_the_brief(world, answers, shown, result):
    sent = answering(world, *answers)
    assert world.run().status == "succeeded"
    assert only_post(world).text.splitlines()[1].startswith(shown)
    assert not {"30", "spam"} & set(re.findall("30|spam", only_post(world).text))
    assert len(sent) == len(answers)
    assert result in world.decisions(METRO)[-1].reason


def test_the_repair_request_names_the_fault_in_its_data(world):
    sent = answering(world, INVENTED, SOUND)
    world.run()
    assert "30" in sent[1]["faults"][0]
    assert "30人" not in world.models.calls[1].json["messages"][0]["content"]


def test_a_citation_that_does_not_exist_is_never_published(world):
    world.models.write = lambda data: json.dumps({"summary": SOUND, "sources": [7]})
    world.hot_list(METRO)
    world.run()
    assert f"“{SNIPPET}”" in only_post(world).text


def test_a_brief_is_written_once_for_each_language_even_if_it_failed(world):
    sent = answering(world, *[INVENTED] * 4)
    late = {"name": "late", "max_per_pass": 0}
    world.settings["channels"] += [late, {"name": "english", "language": "en"}]
    world.run()
    late["max_per_pass"] = 1
    assert world.run().outputs["posted"] == 1
    assert (len(sent), world.search.queries) == (4, [METRO])
