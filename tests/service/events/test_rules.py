"""The rules on pairs of invented titles, with nothing else in memory."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from service.events.conflicts import Conflict, conflict
from service.events.developments import development
from service.events.merger import Merger
from service.events.title_index import TitleIndex
from service.store.events import Mention


def placed(*titles, **fields):
    """For each title, the number of the title that began its event."""
    merger = Merger({}, titles, TitleIndex(), now=0)
    ids = [
        merger.place(
            Mention(source=f"list{n}", title=title, url="", keys=(title,), first_seen=0, **fields)
        )
        for n, title in enumerate(titles)
    ]
    return [ids.index(event) for event in ids]


@pytest.mark.parametrize(
    "pair",
    [
        ("青岚市地铁5号线今日开通", "青岚地铁五号线开通了"),
        ("星槎三号气象卫星发射成功", "如何看待星槎三号气象卫星成功发射？有哪些看点？"),
        ("望舒銀行下調存款利率", "【快讯】望舒银行宣布下调存款利率"),
        ("深圳一化工厂爆炸起火", "广东一化工厂发生爆炸起火"),
        ("云帆汽车召回1.2万辆电动车", "云帆汽车宣布召回12,036辆电动车"),
        (
            "Harbourlight recalls 40,000 electric vans",
            "Harbourlight to recall electric vans over brakes",
        ),
        (
            "Court blocks Tidewater pipeline permit",
            "Tidewater pipeline permit blocked by federal court",
        ),
    ],
)
def test_a_rewording_is_the_same_event(pair):
    assert placed(*pair) == [0, 0]


@pytest.mark.parametrize(
    ("one", "other", "kind"),
    [
        ("四川宜宾发生4.2级地震", "云南大理发生4.2级地震", "places"),
        ("四川宜宾发生4.2级地震", "四川雅安市发生4.2级地震", "places"),
        ("江苏一化工厂发生爆炸", "德黑兰一化工厂发生爆炸", "places"),
        ("今晨澄川县发生4.2级地震", "今晨栖霞县发生4.2级地震", "places"),
        ("Magnitude 6.1 earthquake hits Japan", "Magnitude 6.1 earthquake hits Chile", "places"),
        ("甲地发生4.2级地震", "乙地发生4.2级地震", "words"),
        ("林望舒获得围棋名人战冠军", "陈星野获得围棋名人战冠军", "words"),
        (
            "Startup raises funds to take on Tidewater",
            "Startup raises funds to take on Nimbus",
            "names",
        ),
        ("工商银行下调存款利率", "招商银行宣布下调存款利率", "names"),
        ("著名演员赵德顺去世 享年88岁", "著名作曲家孙文清去世 享年88岁", "names"),
        ("国际金价创历史新高", "国际铜价再创历史新高", "names"),
        ("2月CPI同比上涨0.5%", "2月PPI同比上涨0.5%", "names"),
        (
            "Nimbus recalls vans over seat belts",
            "Tidewater recalls many vans over seat belts",
            "names",
        ),
        ("参议院通过渔业法案", "参议院未通过渔业法案", "directions"),
        ("青岚女排3比0夺得冠军", "青岚男排3比0夺得冠军", "directions"),
        ("国内成品油价格今晚上调", "国内成品油价格今晚下调", "directions"),
        (
            "Central bank raises its interest rates",
            "Central bank cuts its interest rates",
            "directions",
        ),
        ("港湾早餐电台 3月4日", "港湾早餐电台 3月5日", "dates"),
        ("港湾早餐电台 2030-03-04", "港湾早餐电台 2030-03-05", "dates"),
        ("周一要闻速览与市场展望", "周二要闻速览与市场展望", "dates"),
        ("Morning market briefing, March 4", "Morning market briefing, March 5", "dates"),
        ("青岚市地铁5号线开通", "青岚市地铁六号线开通", "dates"),
        ("云帆汽车召回12万辆电动车", "云帆汽车召回12辆电动车", "numbers"),
        ("Nimbus Phone 16 goes on sale", "Nimbus Phone 17 goes on sale", "numbers"),
    ],
)
def test_look_alikes_stay_apart(one, other, kind):
    assert conflict(one, other) == Conflict[kind.upper()]
    assert placed(one, other) == [0, 1]


def test_a_title_without_a_place_does_not_bridge_two_places():
    titles = ("突发4.2级地震震感强烈", "宜宾突发4.2级地震震感强烈", "大理突发4.2级地震震感强烈")
    assert placed(*titles) == [0, 0, 2]


def test_a_title_without_a_figure_does_not_bridge_two_figures():
    assert placed("四川宜宾发生4.2级地震", "四川宜宾发生地震", "四川宜宾发生6.8级地震") == [0, 0, 2]


def test_a_chain_of_overlaps_does_not_drift():
    words = "amber birch cedar delta ember fjord grove heath islet jetty knoll ledge".split()
    titles = [" ".join(words[start : start + 6]) for start in range(7)]
    events = placed(*titles)
    assert events[1] == events[0] != events[-1]


@pytest.mark.parametrize("title", ["0.2.0", "Release v0.2.0", "更新"])
def test_a_bare_feed_title_never_merges(title):
    assert placed(title, title + ".", subscription=True) == [0, 1]


@pytest.mark.parametrize(
    ("earlier", "later", "news"),
    [
        ("澄川山体滑坡致3人遇难", "澄川山体滑坡已致三十人遇难", "a new toll"),
        ("Three killed in ferry fire", "Ferry fire death toll rises to 30", "a new toll"),
        ("澄川山体滑坡致30人遇难", "澄川山体滑坡致3人遇难", ""),
        ("游客在栖霞湾被宰客", "官方通报游客在栖霞湾被宰客", "an official response"),
        ("澄川烟花厂爆炸", "澄川烟花厂爆炸已致三十余人遇难", "a new toll"),
        ("Nimbus 737 crashes in hills", "Plane crashes in hills", ""),
        ("作家林远山病危", "作家林远山去世", "a death"),
        ("作家林远山逝世", "作家林远山去世", ""),
        ("警方通报游客被宰客", "游客被宰客 当地回应", ""),
    ],
)
def test_a_development_is_what_no_earlier_title_told(earlier, later, news):
    assert str(development(later, [earlier]) or "") == news


@pytest.mark.parametrize(
    "title",
    [
        *("笑死 星槎手机发布会翻车", "星槎手机频繁死机", "这个配色是死亡芭比粉", "当众社会性死亡"),
        *("笑到去世", "距离世界杯还有十天", "事故发生前的监控", "热死了", "星槎17死机"),
        *("星槎汽车取消门把手", "新规取消落户限制", "沉没成本不参与决策", "股价坠落"),
        *("球员被抓拍", "日落网红打卡地", "如何避免职场内耗", "前锋被判越位", "不可否认的实力"),
        *("商家拒绝道歉", "男子险些丧生", "好吃的秘诀已找到", "消防员获通报表扬"),
        *("Nimbus phone fully charged in 9 minutes", "Rocket fired from the coast"),
        *("Nimbus app crashes on start", "Nimbus kills its reader app", "Phone battery dies fast"),
        *("Probe reaches Mars orbit", "Nimbus stock sinks", "Runner suffers cardiac arrest"),
        *("Race ends in a dead heat", "Mayor quits smoking", "The deal is dead"),
        *("Court denies bail", "Nimbus kills 3 products", "Screen has 3 dead pixels"),
        *("Road toll cut to 5 dollars", "Delayed gratification pays", "CEO refuses to resign"),
        *("笑到当场去世", "手机猝死怎么办", "悼念我逝去的青春", "上课睡觉被抓", "燃油车被判死刑"),
        *("年轻人为什么不敢辞职", "股价高空坠落", "Nimbus Watch died after update"),
        *("Nimbus 10 dead: what next", "Nimbus 17 charged in 20 minutes", "Cardiac arrest of dog"),
        *("Users charged over $100 in error", "Task manager quits unexpectedly"),
    ],
)
def test_slang_and_other_senses_of_a_word_are_no_development(title):
    assert development(title, ["星槎 Nimbus"]) is None


@pytest.mark.parametrize(
    ("step", "titles"),
    [
        ("a death", "落水男童确认死亡|游客被落石砸死|Novelist Ada Quill dies|Quill dies at 90"),
        ("an arrest", "嫌疑人已落网|Driver charged after ferry fire|Police arrest ferry owner"),
        ("a dismissal", "涉事局长被免职|Nimbus CEO fired after outage|Minister quits over leak"),
        ("a crash", "失联直升机确认坠毁|Missing plane crashed in hills|Stricken ferry sinks"),
        ("a change of plan", "青岚马拉松宣布取消|星槎三号推迟发射|Nimbus cancels Friday launch"),
        ("a death", "男子死亡家属发声|Ada Quill Dies at 88|Man dies following attack"),
        ("a new toll", "Strike kills 20 villagers"),
        ("a change of plan", "青岚演唱会取消观众退票|Nimbus 6 delayed"),
        ("a dismissal", "Ada Quill fired from Nimbus"),
        ("an inquiry", "证监会对星槎立案|Regulator opens probe into Nimbus"),
        ("a rescue", "失联驴友已找到|Trapped miners rescued"),
    ],
)
def test_an_ambiguous_word_counts_in_its_context(step, titles):
    assert {str(development(title, ["笑死 Nimbus"])) for title in titles.split("|")} == {step}


@given(st.lists(st.text("0123456789.,一二十百万人死遇难级号月日?|【】 aZ", min_size=1), max_size=4))
def test_any_titles_can_be_placed(titles):
    assert all(event <= place for place, event in enumerate(placed(*titles)))
