import pytest
from hypothesis import given
from hypothesis import strategies as st

from service.common.titles import normalise


@pytest.mark.parametrize(
    "spellings",
    [
        ("甲地地震", "#甲地地震#", "甲地 地震", "甲地地震！", "【甲地】地震"),
        ("ＡＩ　芯片", "ai芯片", "AI 芯片"),
        ("颱風登陸後學校停課", "台风登陆后学校停课"),
        ("售价1,200元", "售价１２００元"),
        ("#Nimbus#发布", "nimbus发布"),
        ("加油❤️", "加油❤"),
    ],
)
def test_spellings_of_one_title_agree(spellings):
    assert len(set(map(normalise, spellings))) == 1


@pytest.mark.parametrize(
    "titles",
    [
        ("涨1.5%", "涨15%", "涨15"),
        ("C++", "C#", "C"),
        ("😀", "😭"),
        ("？", "！"),
        ("比分1:11", "比分11:1"),
        ("气温-3度", "气温3度"),
        ("$5", "€5"),
    ],
)
def test_different_titles_stay_apart(titles):
    assert len(set(map(normalise, titles))) == len(titles)


@given(st.text() | st.text("#1.,:-% a乾後é\u0301"))
def test_normalising_twice_changes_nothing(title):
    assert normalise(normalise(title)) == normalise(title)
