"""One sentence against one piece of evidence."""

from datetime import date

import pytest

from service.grounding.support import Support
from service.grounding.text import is_chinese
from service.store.evidence import Snippet

FRIDAY = date(2026, 3, 6)


def kinds(evidence, sentence, published=None):
    snippet = Snippet(title="", text=evidence, url="", site="", published=published)
    support = Support([snippet], [], FRIDAY, is_chinese(sentence))
    return {kind for kind, _ in support.faults(sentence)}


def table(text):
    return [[cell.strip() for cell in line.split("|")] for line in text.strip().splitlines()]


# Evidence | a faithful sentence | an unfaithful one
NUMBERS = """
共有12人参加 | 十二人参加 | 12万人参加
售出1.2万辆 | 售出12,000辆 | 售出1,200辆
售出1.2万辆 | It sold 12 thousand cars | It sold 12 million cars
投资三点五亿元 | 投资3.5亿元 | 投资3.5亿美元
投资1亿2000万元 | 投资1.2亿元 | 投资2000万元
票价两千三百元 | 票价两千三 | 票价两千元
3月20日起票价5元 | 票价五元 | 票价二十元
3月20日有5万人到场 | 五万人到场 | 20万人到场
全长31.2公里 | 全长31200米 | 全长31.2米
增长30% | 增长三成 | 增长30个百分点
增长百分之十五 | 增长15% | 增长15倍
下调25个基点 | 下调0.25个百分点 | 下调25%
转移300户 | 300户已转移 | 300人已转移
设22座车站 | 共22个车站 | 共22人
共有12386人报名 | 约1.2万人报名 | 约1.5万人报名
共有12386人报名 | 1.2万余人报名 | 近1.2万人报名
共有287人报名 | 近300人报名 | 超过300人报名
共有287人报名 | 数百人报名 | 数千人报名
共有287人报名 | 两百多人报名 | 300人报名
补贴3至5万元 | 补贴最低3万元 | 补贴最低3元
气温零下15度 | 气温-15℃ | 气温15℃
用时90分钟 | 用时一个半小时 | 用时一小时
三所学校停课 | 3所学校停课 | 两所学校停课
It raised $1.5bn | 融资15亿美元 | 融资1.5亿美元
Twenty-five people came | 25 people came | Twenty people came
2人死亡，3人受伤 | 3名伤者已送医 | 3人死亡
事故致2死3伤 | 两人遇难、三人受伤 | 三人遇难、两人受伤
死亡2人受伤3人 | 2人死亡3人受伤 | 3人死亡2人受伤
死亡人数升至8人，5人失联 | 8人遇难 | 遇难人数升至5人
12人被困，目前已全部获救 | 12名被困者获救 | 12名被困者遇难
2人重伤，6人轻伤 | 2人伤势较重 | 6人重伤
2人死亡，3人受伤 | It killed two and injured three | It killed three and injured two
Four died and nine were hurt | The death toll is 4 | The death toll rose to nine
男子落水身亡 | 一名男子身亡 | 两名男子身亡
5人死亡 | 事故造成人员死亡 | 一人死亡
1人死亡，3人受伤 | 3人被烧伤 | 3人被烧死
1人死亡，3人受伤 | 3工人受伤 | 事故夺走3条生命
5人死亡，其中2名儿童，3人受伤 | 2名儿童遇难 | 3名成人和2名儿童死亡
One died and five were hurt | Five, including a boy, were hurt | Five, including a boy, died
Nausea hit one in ten | 10% had nausea | Two thirds had nausea
成本为三分之一 | 成本为1/3 | 成本为2/3
占比52% | 占比过半 | 占比近半
用时30分钟 | 用时半小时 | 用时3分钟
1 died and 3 U.S. soldiers were hurt | 3 were hurt | 3 U.S. soldiers died
疏散居民86人 | 86名居民被转移 | 86人葬身火海
疏散居民86人 | 86人撤离 | 86人中毒
疏散居民86人 | 86人撤离 | 致86人殒命
343万人报名 | 报名人数为343万 | 报名人数为34万
起售价32.99万元 | 售价32.99万起 | 售价32.99起
售价32.99万起 | 起售价32.99万元 | 起售价32.99元
网传30人死亡，官方辟谣称消息不实，实际2人死亡 | 造成2人死亡 | 造成30人死亡
网传起火，致30人死亡，警方称2人死亡 | 网传30人死亡，实为2人死亡 | 造成30人死亡
30人死亡的说法不实，事故致2人死亡 | 2人死亡，30人死亡系谣言 | 30人死亡
30人死亡？官方辟谣：2人死亡 | 2人死亡 | 30人死亡
Reports of 30 dead are false. Two died | Two people died | 30 people died
48名游客和5名船员遇险 | 船上共53人 | 船上共55人
佣金率由30%降至25% | 下调5个百分点 | 下调8个百分点
以51秒14刷新51秒19的纪录 | 比原纪录快0.05秒 | 比原纪录快0.5秒
死亡人数由12人升至18人 | 已有18人死亡 | 已有6人死亡
沪指报4118.62点 | 沪指收于4118点 | 沪指收于4100点
启动Ⅳ级应急响应 | 启动4级响应 | 启动2级响应
被拘留15日 | 被拘留十五天 | 被拘留5日
"""
HARM = """
暂无人员伤亡 | 死亡人数未知 | 事故造成多人死亡
大桥封闭 | 未收到伤亡报告 | 数人受伤
2人死亡 | 有人遇难 | 无人员伤亡
暂无人员伤亡 | 未造成人员伤亡 | 有未成年人遇难
暂无人员伤亡 | 没有人受伤或死亡 | 多人因未及时逃生死亡
暂无人员伤亡 | 伤亡情况尚不清楚 | 多人死亡原因不明
暂无人员伤亡 | 疏散可避免伤亡 | 为避免被烧多人跳楼身亡
暂无人员伤亡 | 无人失踪 | 多名居民失踪
暂无人员伤亡 | 无人被困 | 多名居民被困
警方拘留了房东 | 房东已被刑拘 | 房东中毒
暂无人员伤亡 | 房东到场 | 房东已被刑拘
伤亡情况正在统计 | 伤亡人数仍在核实 | 造成多人死亡
事故造成人员伤亡 | 现场有伤亡 | 造成多人死亡
无一人死亡 | 无人死亡 | 有人死亡
没有证据显示有人死亡 | 是否有人死亡未知 | 有人死亡
男子抢救无效死亡 | 男子不幸身亡 | 无人死亡
造成19人死亡，现场无其他人员伤亡 | 19人遇难，没有其他伤亡 | 无人死亡
造成19人死亡，消防员无人死亡 | 消防员无人死亡 | 无人死亡
网传有人死亡 | 有人死亡的消息不实 | 有人死亡
No injuries were reported | No one was injured or killed | Some who could not escape died
No one died | There were no reports of deaths | It was a deadly fire
No one died | The death toll is not yet known | Some died and were not found
Two were hurt | Lives were disrupted, and nobody died | Several people were killed
"""
DATES = """
3月5日开通 | 三月五日开通 | 3月6日开通
3月5日开通 | 昨日开通 | 今天开通
5日开通 | 2026年3月5日开通 | 2月5日开通
今天开通 | 3月6日开通 | 昨天开通
线路已开通 | 今天开通 | 明天开通
2026-03-05开通 | It opened on Thursday | It opened on Wednesday
It opened on Thursday | It opened on March 5 | It opened on 4 March
2025年12月开工 | 去年12月开工 | 今年12月开工
3月8日至10日停运 | 3月10日结束 | 3月11日结束
15时30分起飞 | 下午3点半起飞 | 凌晨3点半起飞
19:05起飞 | It left at 7:05 p.m. | It left at 7:50 p.m.
第三季度盈利 | It made a profit in Q3 | It made a profit in the second quarter
"""
QUOTATIONS = """
他说，我们会负责到底，绝不推诿 | 他说：“我们会负责到底……绝不推诿。” | 他说：“我们会赔偿。”
他說「絕不推諉」 | 他说“绝不推诿” | 他说「绝不赔偿」
She said we won't give up | She said "We won't give up." | She said 'we won't pay'
他说“绝不推诿” | He said he would not shirk | He said "I will not shirk"
"""
NAMES = """
成都发生火灾 | 四川成都发生火灾 | 绵阳发生火灾
澄川县发生地震 | 澄川发生地震，余震和滑坡不断 | 青川县发生地震
臺灣花蓮發生地震 | 台湾花莲发生地震 | 臺灣宜蘭發生地震
美国宣布加税 | 美方宣布加税 | 日方宣布加税
局长王祥喜到场 | 王祥喜到场 | 局长李建国到场
司机李某被查 | 李某被查 | 张某被查
星河科技公司被罚 | 涉事公司被罚 | 蓝海科技公司被罚
工业和信息化部发文 | 工信部发文 | 教育部发文
主任林国栋表示 | 林国栋称 | 主任林国梁称
中国田径协会和云南大学 | 中国田协表示 | 云南师范大学表示
归属于母公司的净利润增长 | 归母净利润增长，考上大学，确保安全 | 李某的净利润增长
新款iPhone降价 | 苹果手机降价 | 华为手机降价
新款iPhone降价 | iPhone降价了 | iPad降价了
小米发布新车 | 小米推出新车 | 华为推出新车
The US objected | 美国表示反对 | 英国表示反对
专家范长河提醒 | 专家方面建议浇灌 | 专家范长海建议浇灌
C919完成首飞 | The C919 flew | The C929 flew
云南发生地震 | A quake hit Zhenxiong in Yunnan | A quake hit Zhenxiong in Sichuan
Jane Doe of Acme visited Japan | 简·多伊访问了日本 | 简·多伊访问了韩国
Jane Doe of Acme spoke | Officials heard Acme's Doe | Officials heard Acme's Smith
Acme recalled the toy | Acme said it would recall it | Globex said it would recall it
Acme bid for it | Shares also rose | Oracle also bid for it
The block burned | Smoke filled the block | Tesco owns the block
The block burned | Neighbours and crews helped | Siemens owns the block
Captain Marco Bellini met Anna Conti | Captain Bellini met Conti | They met Marco Conti
马可·贝里尼会见安娜·孔蒂 | 安娜·孔蒂出席 | 马可·孔蒂出席
各界已捐款 | 社会各界已捐款 | 红十字会已捐款
Version 3.13.1 is out | It is version 3.13.1 | It is version 3.13.2
"""


@pytest.mark.parametrize(
    ("kind", "evidence", "faithful", "unfaithful"),
    [
        (kind, *row)
        for kind, rows in {
            "number": NUMBERS,
            "harm": HARM,
            "date": DATES,
            "quotation": QUOTATIONS,
            "name": NAMES,
        }.items()
        for row in table(rows)
    ],
)
def test_a_rewording_passes_and_a_changed_fact_does_not(kind, evidence, faithful, unfaithful):
    # The evidence is too short to say all that the sentence does.
    assert kinds(evidence, faithful) <= {"unsupported"}
    assert kind in kinds(evidence, unfaithful)


@pytest.mark.parametrize(
    "sentence",
    [
        "居民出行受到影响。",
        "后续安排未知。",
        "一些人十分担心，有关部门将进一步调查，千万不要围观。",
        "两人一度失去方向，警方第一时间赶到，第三方机构一起参与。",
        "伤亡情况未知，当地医院尚未回应。",
        "目前天气转冷，说明日常防护有助于减少人员伤亡。",
        "Officials said the cause is unknown, and no one has commented.",
        "Travel may be disrupted for the first time.",
    ],
)
def test_a_sentence_with_no_specific_fact_breaks_no_rule(sentence):
    evidence = "大桥因大风封闭" if is_chinese(sentence) else "The bridge closed in high wind"
    assert kinds(evidence, sentence) <= {"unsupported"}


@pytest.mark.parametrize("sentence", ["省长李明赶赴洱源县。", "It sank off Messina."])
def test_a_snippet_in_the_other_language_does_not_excuse_names(sentence):
    texts = ["一艘渡轮在漾濞县倾覆。", "A ferry sank off Palermo."]
    cited = [Snippet(title="", text=text, url="", site="") for text in texts]
    support = Support(cited, [], FRIDAY, is_chinese(sentence))
    assert {kind for kind, _ in support.faults(sentence)} == {"name"}


def test_an_old_articles_today_is_the_day_it_was_published():
    published = date(2026, 2, 1)
    assert kinds("线路今天开通", "线路2月1日开通", published) == set()
    assert kinds("线路今天开通", "线路今天开通", published) == {"date"}


@pytest.mark.parametrize(
    ("kind", "words"),
    [("link", words) for words in ("https://a.example/x", "t.me/x", "ｅvil．com", "@某人")]
    + [("link", words) for words in ("evil\u200b.top", "me@evil.example", "tg://resolve")]
    + [("link", words) for words in ("救援.com", "救援.中国")]
    + [("markup", words) for words in ("<b>快</b>", "**快**", "[快](x)", "#快讯", "`x`", "_快_")],
)
def test_links_and_markup_are_refused_even_from_the_evidence(kind, words):
    assert kind in kinds(f"详见 {words}", f"详见 {words}")


@pytest.mark.parametrize(
    "words", ["Node.js", "C#", "U.S.", "#1", "*ST星河", "a < b", "3.5", "600000.SH"]
)
def test_what_only_looks_like_markup_passes(words):
    assert kinds(f"涉及 {words} 等", f"涉及 {words} 等") == set()
