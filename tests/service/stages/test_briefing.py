"""The model's headline, and the second reader."""

import json

import pytest

from tests.world.server import Answer

METRO, TEASER = "青岚市地铁5号线开通", "青岚人等了十年的这一天来了"
PIER = "Old pier reopens after storm repairs"
OPENED, FREE = "青岚市地铁5号线今天开通，全线设22座车站。", "首周乘客可免费乘坐。"
REOPENED = "The old pier reopened after storm repairs that cost 3 million dollars."


def telling(world, title, text, **brief):
    world.search.articles = lambda query: [
        {"title": query, "text": text, "url": "https://paper.example/a"}
    ]
    world.models.write = lambda data: json.dumps({"summary": text, "sources": [1]} | brief)
    world.hot_list(title)


def tasks(report):
    return [call["task"] for call in report.outputs["calls"] if call["event"]]


@pytest.mark.parametrize(
    ("language", "title", "text", "summary", "headline"),
    [
        ("zh", TEASER, f"{TEASER}，{OPENED}", OPENED, "青岚地铁5号线开通"),
        ("zh", PIER, REOPENED, "旧码头修复后重新开放，耗资300万美元。", "旧码头修复后重新开放"),
        ("en", METRO, OPENED, "Metro line 5 opened with 22 stations.", "Metro line 5 opens"),
    ],
)
def test_a_teaser_or_a_foreign_title_gives_way_and_stays_visible(
    world, language, title, text, summary, headline
):
    world.settings["language"] = language
    telling(world, title, text, summary=summary, headline=headline)
    report = world.run()
    first, second, *_ = world.telegram.posts[0].text.splitlines()
    assert (first, second.endswith(title)) == (headline, True)
    assert report.outputs["posts"][0]["title"] == title
    assert world.outcomes(title) == ["posted"]


def test_a_plain_title_stays_and_its_unused_headline_costs_no_repair(world):
    telling(world, METRO, OPENED, headline="绵阳地铁7号线开通")
    assert tasks(world.run()) == ["brief"]
    assert world.telegram.headlines() == [METRO]


@pytest.mark.parametrize(
    "headline", ["旧码头修复耗资900万美元", "Pier is back", "<b>旧码头重开</b>"]
)
def test_a_headline_that_fails_goes_alone(world, headline):
    telling(world, PIER, REOPENED, summary="旧码头修复耗资300万美元。", headline=headline)
    world.run()
    assert world.telegram.posts[0].text.startswith(f"{PIER}\n旧码头修复耗资300万美元。")


def test_an_accent_makes_no_title_foreign(world):
    world.settings["language"] = "en"
    telling(world, title := f"{PIER} near the café", REOPENED, headline="Old pier reopens")
    world.run()
    assert world.telegram.headlines() == [title]


def test_with_no_model_nothing_is_translated(world):
    telling(world, PIER, REOPENED)
    world.settings["models"] = []
    world.run()
    assert world.telegram.headlines() == [PIER]


@pytest.fixture
def reviewed(world):
    world.settings["prompts"] = {"review": True}
    world.settings["models"][0]["tier"] = "heavy"
    telling(world, METRO, OPENED + FREE, summary=OPENED, points=[FREE])
    world.models.label = lambda entry: "yes"
    return world


def failing_reviews(world, answer):
    models = world.models
    models.fault = lambda call: answer() if '"entries' in str(call.json) else models.handle(call)


def test_there_is_no_review_unless_it_is_asked_for(reviewed):
    del reviewed.settings["prompts"]
    assert tasks(reviewed.run()) == ["brief"]


def test_a_review_sees_the_sentences_and_the_cited_evidence_and_its_tokens_count(reviewed):
    report = reviewed.run()
    data = json.loads(reviewed.models.calls[1].json["messages"][1]["content"])
    assert [entry["sentence"] for entry in data["entries"]] == [OPENED, FREE]
    assert [snippet["text"] for snippet in data["evidence"]] == [OPENED + FREE]
    assert (tasks(report), report.tokens) == (["brief", "review"], 240)
    assert "a model reviewed it" in reviewed.decisions(METRO)[-1].reason


def test_no_review_is_asked_for_past_the_cap(reviewed):
    reviewed.settings["max_tokens_per_day"] = 100
    assert tasks(reviewed.run()) == ["brief"]
    assert FREE in reviewed.telegram.posts[0].text


def test_a_rejected_sentence_is_sent_for_repair_and_goes_if_it_comes_back(reviewed):
    reviewed.models.label = lambda entry: "no" if entry["sentence"] == FREE else "yes"
    assert tasks(reviewed.run())[:3] == ["brief", "review", "repair"]
    assert FREE in str(reviewed.models.calls[2].json["messages"][1]).partition("faults")[2]
    assert OPENED in reviewed.telegram.posts[0].text
    assert FREE not in reviewed.telegram.posts[0].text


def test_a_rejected_summary_gives_way_to_a_quotation(reviewed):
    reviewed.models.label = lambda entry: "no"
    reviewed.run()
    assert f"“{OPENED}{FREE}”" in reviewed.telegram.posts[0].text


@pytest.mark.parametrize("fault", ["error", "invalid", "unsure", "hang"])
def test_a_review_that_goes_wrong_changes_nothing_and_is_recorded(reviewed, fault):
    reply = {"message": {"role": "assistant", "content": '{"labels": ["no"]}'}, "done": True}
    answers = {
        "error": lambda: Answer({"error": "no such model"}, 404),
        "invalid": lambda: Answer(reply),
        "hang": lambda: Answer(reviewed.models.drip()),
    }
    reviewed.models.label = lambda entry: "perhaps"
    if fault in answers:
        failing_reviews(reviewed, answers[fault])
    reviewed.settings["pass_seconds"] = 6 if fault == "hang" else 100
    report = reviewed.run()
    assert (report.status, len(report.outputs["warnings"])) == ("succeeded", 1)
    assert f"{OPENED}\n• {FREE}" in reviewed.telegram.posts[0].text
    assert "its review" in reviewed.decisions(METRO)[-1].reason
