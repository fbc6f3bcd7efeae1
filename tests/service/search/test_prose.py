import pytest

from scrapers import Page
from scrapers.parsing import read_items
from scrapers.registry import SCRAPERS
from service.search.prose import quotation, substance
from service.store.evidence import Snippet

METRO, PIER = "青岚市地铁5号线开通", "Old pier reopens after storm"
FACT = "全线设22座车站。"


def quoted(*texts, titles=(METRO, PIER), **limit):
    return quotation([Snippet(title="", text=t, url="", site="") for t in texts], titles, **limit)


@pytest.mark.parametrize(
    "text",
    [
        FACT,
        "全线设22座车站，首周免费",
        f"{METRO}，市民排队试乘。",
        f"{PIER} repairs that cost a million.",
        f"{METRO}系谣言。",
        f"官方否认{METRO}。",
        f"网传{METRO}，假的！",
        "A small tool for tide tables",
        "Dr. Wu said so. It is at https://a.example/ from today on.",
    ],
)
def test_whole_sentences_stay(text):
    assert substance(text, [METRO, PIER]) == text
    assert quoted(text) == (0, text)


@pytest.mark.parametrize(
    "text",
    [
        f"#{METRO}#",
        f"据报道，{METRO}。",
        f"{PIER.upper()} - Quay",
        "地铁5号线开通",
        "https://a.example/one https://a.example/two",
    ],
)
def test_an_echo_is_nothing(text):
    assert substance(text, [METRO, PIER]) == ""


@pytest.mark.parametrize(
    "text",
    [
        "全线设22座车站，其中...",
        "The works took a year and […]",
        "全线设22座车站，",
        "沿线居民出行更快，" * 15 + "首周还可以",
        "...and so the works took a year.",
        f"{METRO} ... 首周还可以免费乘坐。",
    ],
)
def test_a_fragment_is_marked_as_one_for_the_model_and_never_quoted(text):
    evidence = substance(text, [METRO, PIER])
    assert "…" in evidence or "..." in evidence
    assert substance(evidence, [METRO, PIER]) == evidence
    assert quoted(text) is quoted(evidence) is None


@pytest.mark.parametrize(
    "text",
    [
        f"【{METRO}】{FACT}",
        f"{METRO} {FACT}",
        f"{METRO}。{FACT}",
        f"{FACT}首周还可",
        f"{FACT}票价为2.",
        f"{FACT}首周还可 ... 以免费乘坐。",
        f"2030年3月4日 ... {FACT}",
    ],
)
def test_the_rest_of_a_text_is_quoted(text):
    assert quoted(text) == quoted(substance(text, [METRO])) == (0, FACT)


def test_a_quotation_comes_from_the_first_snippet_that_has_one_and_is_never_cut():
    assert quoted(METRO, "很长，" * 300 + "。", FACT * 3, limit=25) == (2, FACT * 2)
    assert quoted(FACT * 3, limit=5) == (0, FACT)
    assert quoted(METRO) is None


def test_real_leads_are_quoted_and_real_echoes_are_not(real_data):
    def quotes(kind, name):
        items = read_items(SCRAPERS[kind], Page((real_data / "captures" / name).read_bytes()))
        return [quoted(i.description, titles=[i.title]) for i in items if i.description]

    assert all(quotes("baidu", "baidu/api-board-2026-03-16.json"))
    assert all(quotes("github", "github/trending-2023-05-18.html"))
    assert not any(quotes("feed", "feeds/rss2-rsshub-bilibili.xml"))
    cut = quotes("baidu", "baidu/board-page-2026-10-23.html")
    cut += quotes("cls", "cls/roll-list-2026-10-23.json")
    assert {text[-1] for _, text in filter(None, cut)} == {"。"}
