from datetime import date

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from prompts.brief import Brief
from service.grounding.check import Violation, check, pruned
from service.store.evidence import Snippet

TODAY = date(2026, 3, 6)
HEADLINES = ["澄川县发生4.8级地震"]
FIRST = "澄川县今天7时12分发生4.8级地震，震源深度12公里。"
SECOND = "县应急管理局称3人受伤，两所学校停课排查。"
EVIDENCE = [
    Snippet(title="澄川地震", text=FIRST + SECOND, url="https://a.example/", site="澄川发布"),
    Snippet(title="救援", text="已有300名消防员抵达。", url="https://b.example/", site="消防"),
]


def brief(summary=FIRST, sources=(1,), **fields):
    return Brief(summary=summary, sources=sources, **fields)


def checked(brief):
    return check(brief, EVIDENCE, HEADLINES, TODAY)


def kept(brief):
    return pruned(brief, EVIDENCE, HEADLINES, TODAY)


def test_a_stock_sentence_with_no_support_goes():
    stock = brief(why="居民出行受到影响。")
    assert [violation.kind for violation in checked(stock)] == ["unsupported"]
    assert kept(stock) == brief()


def test_a_headline_is_checked_like_the_rest_and_goes_alone():
    assert kept(brief(headline="澄川地震致3人受伤")).headline == "澄川地震致3人受伤"
    assert kept(brief(headline="澄川地震致9人受伤")) == brief()


def test_a_copy_is_left_alone():
    copy = brief(FIRST + SECOND, why="两所学校因此停课。", points=("后续安排未知。", "3人受伤"))
    assert checked(copy) == []
    assert kept(copy) == copy


def test_a_violation_names_the_words_and_their_sentence():
    [violation] = checked(brief(FIRST + "另有30人在场。"))
    assert violation == Violation("number", "30人", "另有30人在场。")
    assert str(violation) == "the number “30人” is not in the cited evidence"


def test_only_cited_evidence_supports():
    points = ("300名消防员抵达",)
    assert [violation.kind for violation in checked(brief(points=points))] == ["number"]
    assert checked(brief(points=points, sources=(1, 2))) == []


@pytest.mark.parametrize("number", [0, -1, 3])
def test_a_source_that_does_not_exist_is_dropped(number):
    assert checked(brief(sources=(1, number))) == [Violation("citation", str(number), "")]
    assert kept(brief(sources=(1, number))) == brief()
    assert kept(brief(sources=(number,))) is None


def test_pruning_drops_only_the_offending_sentences():
    bad = brief(FIRST + "已有9人遇难。", why="损失达2亿元。", points=("3人受伤", "3人失踪"))
    assert kept(bad) == brief(points=("3人受伤",))


@pytest.mark.parametrize("rest", ["", "后续安排未知。", "澄川县发生了4.8级地震。"])
def test_pruning_gives_up_when_no_real_summary_is_left(rest):
    assert kept(brief("已有9人遇难。" + rest, points=("3人受伤",))) is None


@pytest.mark.parametrize("summary", ["澄川县发生4.8级地震。", "一场4.8级的地震袭击了澄川县。"])
def test_a_reworded_headline_is_no_summary(summary):
    assert [violation.kind for violation in checked(brief(summary))] == ["restated"]


@pytest.mark.parametrize("tail", ["县应急管理局", "两所学校停课，", "两所学校…"])
def test_a_sentence_that_is_cut_off_is_dropped(tail):
    assert [violation.kind for violation in checked(brief(FIRST + tail))] == ["unfinished"]
    assert kept(brief(FIRST + tail)) == brief()


def test_a_summary_may_lack_only_its_full_stop():
    assert checked(brief(FIRST.removesuffix("。"))) == []


@pytest.mark.parametrize("figure", ["2" + "0" * 23 + "亿", "三分之2" + "0" * 23 + "万亿"])
def test_a_huge_figure_is_only_wrong(figure):
    [violation] = checked(brief(points=(f"累计{figure}。",)))
    assert violation.kind == "number"


PIECES = (
    "0 1 9 12 2026 , . ， 。 : - 一 两 十 百 万 亿 零 点 半 分之 第 约 多 至 年 月 日 时 周 人 元 %"
    " $ 死 受伤 “ ” \" ' 《 》 < > * _ # @ 县 公司 王 美国 May one hundred and a p.m. Smith ٣ ²"
).split()
PIECES += [" ", "\n", "\0", "\u200b"]
anything = st.one_of(
    st.text(max_size=200),
    st.lists(st.sampled_from(PIECES), max_size=40).map("".join),
    st.lists(st.sampled_from(PIECES), max_size=3).map(lambda pieces: "".join(pieces) * 700),
)


@seed(5)
@given(anything, anything, anything, st.lists(st.integers(-1, 4), min_size=1, max_size=3))
def test_whatever_is_written_what_is_kept_passes(summary, point, text, sources):
    evidence = [*EVIDENCE, Snippet(title="", text=text[:400], url="", site="")]
    written = brief(FIRST + summary, sources, why=summary, points=(point,))
    for violation in check(written, evidence, HEADLINES, TODAY):
        assert violation.sentence in written.summary or violation.sentence in written.points[0]
        assert len(str(violation)) < 100
    left = pruned(written, evidence, HEADLINES, TODAY)
    assert left is None or check(left, evidence, HEADLINES, TODAY) == []


@seed(5)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_a_point_copied_from_the_evidence_has_no_unsupported_fact(text):
    evidence = [*EVIDENCE, Snippet(title="", text=text, url="", site="")]
    violations = check(brief(sources=(1, 3), points=(text,)), evidence, HEADLINES, TODAY)
    assert {violation.kind for violation in violations} <= {"link", "markup", "unfinished"}
