import json
import re
from dataclasses import replace
from datetime import date

import pytest

from benchmarks.overviews import CASES, FAITHFUL, outcomes
from channels import telegram_html, text_parts
from channels.html import to_html
from channels.layout import as_text, lay_out
from channels.markdown import to_markdown
from channels.message import Entry, Link, Message, Section, Sentence
from channels.webhook_json import to_data
from prompts.wording import Wording
from service.doctor.settings import settings_findings
from service.stages.digest.entries import plain_entry
from service.stages.digest.overview import Reviewer
from service.stages.digest.writer import Writer
from service.store.digests import EDITIONS, DigestItem, edition_id
from service.store.evidence import Snippet
from tests.world.models import faithful_overview
from tests.world.server import Answer

QUAKE, ROCKET, BANK = "澄川县发生4.8级地震", "星槎三号卫星发射成功", "望舒银行宣布降息"
TO_MORNING = 12.6


def item(title, text="", **more):
    url = f"https://paper.example/{len(title)}"
    evidence = (Snippet(title="", text=text, url=url, site="晨报"),) if text else ()
    link = Link("晨报", url)
    return DigestItem(
        event=title, titles=(title,), category=None, link=link, evidence=evidence, **more
    )


ITEMS = [
    item("星槎科技完成5亿元融资", "星槎科技完成5亿元融资，由望舒资本领投。"),
    item("青梧芯片获3亿元融资", "青梧芯片获得3亿元融资，现有员工240人。"),
    item("澄川手机宣布全系降价"),
]
BOTH = "星槎科技完成5亿元融资，由望舒资本领投；青梧芯片获得3亿元融资，现有员工240人。"
PHONES = "澄川手机宣布全系降价。"


class Script:
    """In place of `Steps`: each answer is a list of sentences with their items, or a function."""

    def __init__(self, *answers):
        self.answers, self.prompts = list(answers), []

    def lines(self, prompt):
        self.prompts.append(prompt)
        if not self.answers:
            return None
        answer = self.answers.pop(0)
        written = (
            answer(json.loads(prompt.data))
            if callable(answer)
            else [{"text": text, "items": cited} for text, cited in answer]
        )
        return {line.item: line for line in prompt.parse(json.dumps({"sentences": written})).lines}


def review(script, items=ITEMS, characters=200, language="zh", window=8192):
    writer = Writer(script, Wording(language), date(2030, 3, 5))
    entries = {one.event: plain_entry(one) for one in items}
    overview = Reviewer(writer, entries, characters, window).overview("科技", items)
    return [(sentence.text, sentence.cites) for sentence in overview]


def test_faithful_sentences_mostly_survive_and_wrong_ones_mostly_fall():
    found = [outcome for file in CASES.iterdir() for outcome in outcomes(file)]

    def dropped(is_wanted):
        cases = [one for one in found if is_wanted(one.kind)]
        return sum(bool(one.faults) for one in cases) / len(cases)

    assert dropped(FAITHFUL.__eq__) <= 0.05
    assert dropped(FAITHFUL.__ne__) >= 0.9
    assert dropped("moved".__eq__) >= 0.95


@pytest.mark.parametrize(
    "wrong",
    [
        (PHONES, []),
        (PHONES, None),
        (PHONES, [1]),
        (PHONES, [3, 9]),
        (PHONES, [0]),
        ("澄川手机宣布全系降价，以清理积压的库存并应对销量下滑。", [3]),
        ("青梧芯片获得融资，澄川手机降价3亿元。", [2, 3]),
        ("澄川手机宣布全系降价，详见https://shop.example。", [3]),
        ("<b>澄川手机</b>宣布全系降价。", [3]),
        ("澄川手机宣布全系降价，", [3]),
        ("该公司宣布全系降价。", [3]),
        (f"{PHONES[:-1]}，" * 50 + PHONES, [3]),
    ],
)
def test_a_faulty_sentence_is_repaired_once_or_dropped(wrong):
    first = [(BOTH, [1, 2]), wrong]
    assert review(script := Script(first, first, first)) == [(BOTH, (1, 2))]
    assert len(script.prompts) == 2
    assert json.loads(script.prompts[1].data)["faults"]
    mended = review(Script(first, [(BOTH, [1, 2]), (PHONES, [3])]))
    assert mended == [(BOTH, (1, 2)), (PHONES, (3,))]


@pytest.mark.parametrize("repair", [[], [[("…", [1])]], [[("此外，", [1])]], [[("\x00", [1])]]])
def test_a_repair_that_fails_costs_no_sound_sentence(repair):
    assert review(Script([(BOTH, [1, 2]), (PHONES, [1])], *repair)) == [(BOTH, (1, 2))]


def test_each_sentence_shows_only_the_citations_that_it_uses():
    lump = f"此外，{PHONES[:-1]}[3]。{BOTH}【1，2】{PHONES[:-1]}"
    assert review(Script([(lump, [3, 2, 1, 1])]))[:2] == [(PHONES, (3,)), (BOTH, (1, 2))]


def test_a_latest_development_is_added_unless_it_was_told():
    items = [replace(ITEMS[2], latest=Link("澄川手机否认降价", "https://wire.example/1"))]
    assert review(Script([(PHONES, [1])]), items) == [
        (PHONES, (1,)),
        ("最新：澄川手机否认降价。", (1,)),
    ]
    told = [(PHONES, (1,)), ("澄川手机否认降价。", (1,))]
    assert review(Script(told), items) == told


def many(language):
    if language == "zh":
        lead = "第{0}号泊位今日恢复作业，首批停靠的货轮共有{0}艘，码头方面称装卸秩序正常。"
        return [
            item(f"南浦港第{n}号泊位复航", lead.format(n) + "航道已疏通。" * 60)
            for n in range(20, 70)
        ]
    lead = "Berth {0} reopened today, and {0} ships have docked there since the morning. "
    return [item(f"Berth {n} reopens", lead.format(n) + "It is open. " * 30) for n in range(20, 70)]


def first_sentences(data):
    texts = ((one["item"], re.match(r".*?[。.]", one["told"][0])[0]) for one in data["items"])
    return [{"text": text, "items": [number]} for number, text in texts]


@pytest.mark.parametrize("language", ["zh", "en"])
@pytest.mark.parametrize(("characters", "window"), [(200, 4096), (600, 8192), (2000, 32768)])
def test_a_section_of_fifty_gets_about_the_length_asked_for(language, characters, window):
    script = Script(first_sentences)
    told = review(script, many(language), characters, language, window)
    assert 0.8 * characters <= sum(len(text) for text, _ in told) <= 1.25 * characters
    [prompt] = script.prompts
    assert json.loads(prompt.data)["length"]["characters"] == characters
    assert prompt.max_tokens >= 2 * characters / (1 if language == "zh" else 3)


@pytest.mark.parametrize("window", [4096, 8192])
def test_a_long_review_and_its_repair_fit_a_small_window(window):
    wrong = [
        (f"南浦港第{n}号泊位发生火灾，造成{n}人受伤，起火原因仍在调查之中。", [1])
        for n in range(30)
    ]
    review(script := Script(wrong, wrong), many("zh"), 600, window=window)
    sizes = [len((p.system + p.data).encode()) / 3 + p.max_tokens for p in script.prompts]
    assert len(sizes) == 2
    assert max(sizes) <= window
    assert json.loads(script.prompts[0].data)["length"]["characters"] == 600


def test_a_short_review_is_asked_for_again_but_one_item_is_never_padded():
    short = [("南浦港第20号泊位复航。", [1])]
    assert len(review(Script(short, first_sentences), many("zh"), 600)) > 10
    assert review(script := Script([(PHONES, [1])]), ITEMS[2:], 600) == [(PHONES, (1,))]
    assert [json.loads(p.data)["length"]["sentences"] for p in script.prompts] == [1]


def reviewed(*sentences, language="zh"):
    entries = tuple(
        Entry(headline=f"第{n}条", number=n, sources=(Link("晨报", f"https://p.example/{n}"),))
        for n in (7, 8)
    )
    section = Section("科技", entries, sentences)
    return Message(headline="H", kind="digest", language=language, sections=(section,))


def test_every_form_shows_the_citations_and_the_entries_numbers():
    message = reviewed(Sentence("A <i>rose</i>.", (7, 8)), Sentence("B fell.", (8,)), language="en")
    assert "\nA <i>rose</i> [7][8]. B fell [8].\n• [7] 第7条" in as_text(lay_out(message))
    assert r"B fell [\[8\]](https://p.example/8)." in to_markdown(message)
    assert r"### \[7\] 第7条" in to_markdown(message)
    assert '&lt;/i&gt; <a href="https://p.example/7">[7]</a>' in to_html(message)
    [section] = to_data(message)["sections"]
    assert section["overview"][1] == {"text": "B fell.", "cites": [8]}
    assert [entry["number"] for entry in section["entries"]] == [7, 8]


def test_a_citation_never_becomes_an_image():
    assert r"Quill\![\[7\]]" in to_markdown(reviewed(Sentence("它改名为Quill!", (7,))))


def test_no_part_of_a_long_digest_divides_a_sentence_from_its_citations():
    spans = lay_out(reviewed(*[Sentence(BOTH, (7, 8))] * 120))
    for parts in (
        telegram_html.to_parts(spans),
        text_parts.to_parts(spans, 2048, lambda text: len(text.encode())),
    ):
        assert len(parts) > 1
        assert sum(part.count(f"{BOTH[:-1]}[7][8]。") for part in parts) == 120


@pytest.fixture
def morning(world):
    world.settings["digests"] = [{"prefer": "popular", "overviews": True}]
    world.settings["alerts"]["silent_hours"] = 0
    world.channel["max_first_pass"] = 0
    world.hot_list(QUAKE, ROCKET, BANK)
    world.run()


def message_in(world):
    return EDITIONS.get(world.runner().services.store, edition_id("daily", "2030-03-05")).message


@pytest.mark.usefixtures("morning")
def test_each_section_opens_with_a_review_in_the_users_guidance(world, tmp_path):
    (folder := tmp_path / "wording").mkdir()
    (folder / "overview.zh.txt").write_text("像电台播报那样写。")
    world.settings["prompts"] = {"folder": str(folder)}
    world.run(TO_MORNING)
    [post] = world.telegram.posts
    for number, title in enumerate((BANK, ROCKET, QUAKE), 1):
        assert re.search(rf"{title}.*\[{number}\]。\n• \[{number}\] {title}", post.text)
    assert not message_in(world).is_partial
    systems = [call.json["messages"][0]["content"] for call in world.models.calls]
    assert sum(text.startswith("像电台") and '"sentences"' in text for text in systems) == 3


@pytest.mark.usefixtures("morning")
@pytest.mark.parametrize("bad", [[], "text", [{"text": "卫星坠毁，30人死亡。", "items": [1]}]])
def test_a_failed_overview_leaves_its_section_bare_and_the_digest_partial(world, bad):
    world.models.overview = lambda data: (
        bad if data["section"] == "科技" else faithful_overview(data)
    )
    world.run(TO_MORNING)
    message = message_in(world)
    assert [bool(section.overview) for section in message.sections] == [True, False, True]
    assert (message.is_partial, len(world.telegram.posts)) == (True, 1)


@pytest.mark.usefixtures("morning")
def test_the_next_pass_writes_only_the_overviews_that_are_missing(world):
    def stall_on_the_last(call):
        data = json.loads(call.json["messages"][1]["content"])
        is_last = data.get("section") == "社会"
        return Answer(world.models.drip()) if is_last else world.models.handle(call)

    world.settings["models"][0]["concurrency"] = 3
    world.settings["pass_seconds"], world.models.fault = 3, stall_on_the_last
    world.run(TO_MORNING)
    assert world.telegram.posts == []
    world.settings["pass_seconds"], world.models.fault = 60, None
    assert [call["task"] for call in world.run(0.2).outputs["calls"]] == ["overview"]
    assert all(section.overview for section in message_in(world).sections)


@pytest.mark.usefixtures("morning")
def test_past_the_token_cap_it_goes_out_without_overviews(world):
    world.settings["max_tokens_per_day"] = 1
    assert "overview" not in [call["task"] for call in world.run(TO_MORNING).outputs["calls"]]
    assert (message_in(world).is_partial, "[1]" in world.telegram.posts[0].text) == (True, False)


@pytest.mark.parametrize(
    ("tier", "idle"), [("light", {"overviews"}), ("heavy", {"interests"}), ("both", set())]
)
def test_doctor_says_which_of_a_digests_settings_lack_their_model(world, tier, idle):
    world.settings["digests"] = [{"overviews": True, "interests": "chips"}]
    world.settings["models"][0]["tier"] = tier
    found = settings_findings(world.runner().services.settings, world.now, "en")
    assert {
        subject for subject, one in found if "digest daily have no effect" in str(one.detail)
    } == idle
