"""True facts in a false relation, in the plainest cases. The benchmark has the hard ones."""

import pytest

from tests.service.grounding.test_support import kinds, table

# Evidence | a faithful sentence | an unfaithful one
DIRECTION = """
云杉汽车3月销量同比下降12%。 | 云杉汽车3月销量同比下滑12%。 | 云杉汽车3月销量同比增长12%。
望舒银行宣布下调存款利率。 | 望舒银行调低了存款利率。 | 望舒银行宣布上调存款利率。
青岚队2比1击败澄川队，晋级决赛。 | 青岚队2比1战胜澄川队。 | 青岚队2比1不敌澄川队。
新规禁止电动自行车进入电梯。 | 新规不允许电动自行车进电梯。 | 新规允许电动自行车进入电梯。
南浦港宣布暂停夜间装卸作业。 | 南浦港停止夜间装卸。 | 南浦港宣布恢复夜间装卸作业。
Acme's profit fell 12% in March. | Acme's profit dropped 12%. | Acme's profit rose 12% in March.
The council approved the bridge. | The council agreed to it. | The council rejected the bridge.
Acme's profit fell 12% in March. | Acme 3月利润下降12%。 | Acme 3月利润增长12%。
"""
NEGATION = """
检测显示，水样中未检出重金属。 | 水样中没有发现重金属。 | 水样中检出重金属。
云杉汽车表示不会涨价。 | 云杉汽车称不涨价。 | 云杉汽车表示会涨价。
云杉汽车否认裁员传闻。 | 云杉汽车否认裁员。 | 云杉汽车承认裁员。
法院认定该合同合法有效。 | 法院认为合同有效。 | 法院认定该合同不合法。
大桥封闭影响了早高峰通勤。 | 早高峰通勤受到封桥影响。 | 大桥封闭未影响早高峰通勤。
Acme said it will not raise prices. | Acme won't raise prices. | Acme said it will raise prices.
The leak affected tap water. | Tap water was affected. | The leak did not affect tap water.
"""
STATUS = """
云杉汽车拟收购星河电池。 | 云杉汽车计划收购星河电池。 | 云杉汽车已收购星河电池。
云杉汽车拟收购星河电池。 | 云杉汽车打算收购星河电池。 | 云杉汽车收购了星河电池。
云杉汽车计划关闭南浦工厂。 | 云杉汽车将关闭南浦工厂。 | 云杉汽车关闭南浦工厂。
新线路预计年底通车。 | 新线路有望年底通车。 | 新线路已经通车。
Acme plans to close its plant. | Acme will close the plant. | Acme has closed its plant.
Acme plans to close its plant. | Acme intends to shut the plant. | Acme closed its plant.
"""
ROLES = """
云杉汽车起诉星河电池，索赔2亿元。 | 星河电池被云杉汽车起诉。 | 星河电池起诉云杉汽车，索赔2亿元。
李某向王某道歉并赔偿。 | 李某已向王某道歉。 | 王某向李某道歉并赔偿。
日本对韩国发起反倾销调查。 | 韩国遭到日本反倾销调查。 | 韩国对日本发起反倾销调查。
Acme sued Globex over two patents. | Globex was sued by Acme. | Globex sued Acme over two patents.
"""
ATTACHMENT = """
公司营收增长12%，净利润增长5%。 | 净利润增长5%，营收增长12%。 | 公司净利润增长12%。
票价由5元上调至8元。 | 票价涨到8元。 | 票价上调至5元。
全线设车站22座，其中换乘站6座。 | 换乘站有6座。 | 其中换乘站22座。
Revenue grew 12%, while profit grew 5%. | Profit grew 5%. | Profit grew 12%.
"""
INVENTED = """
大桥因大风封闭，车辆需绕行。 | 大风导致大桥封闭。 | 大桥封闭，多名官员被免职。
云杉汽车召回部分车辆，原因是刹车软管老化。 | 刹车软管老化导致召回。 | 车主可获得现金补偿。
疏散居民86人。 | 86名居民撤离。 | 86名居民魂断火场。
消防部门出动86人救火。 | 86人参与救火。 | 86人魂断火场。
The bridge closed in high wind. | High wind closed the bridge. | Engineers blamed rusted cables.
"""


@pytest.mark.parametrize(
    ("expected", "evidence", "faithful", "unfaithful"),
    [
        (set(expected.split()), *row)
        for expected, rows in {
            "direction affirmed": DIRECTION,
            "affirmed denied": NEGATION,
            "done unhedged": STATUS,
            "roles": ROLES,
            "attachment": ATTACHMENT,
            "unsupported": INVENTED,
        }.items()
        for row in table(rows)
    ],
)
def test_a_rewording_passes_and_a_false_relation_does_not(expected, evidence, faithful, unfaithful):
    assert kinds(evidence, faithful) == set()
    assert expected & kinds(evidence, unfaithful)
