import json
import random
from importlib.resources import files

import pytest

from service.editorial.classifier import BUCKETS, COLUMNS, rate, telling_words


def test_the_value_rises_from_gossip_to_a_disaster():
    titles = ("林小舟新发型好美", "望舒银行宣布降息", "澄川县发生7.1级地震 已致35人遇难")
    gossip, news, major = (rate(title).value for title in titles)
    assert 0 <= gossip < 0.8 < news < major <= 3


def test_it_tells_a_statement_from_a_teaser_and_a_roundup():
    statement, teaser, roundup = map(
        rate,
        (
            "塔兰国央行宣布将基准利率下调至3%",
            "刚刚，重磅消息来了",
            "港湾财经早餐电台 | 2030年3月4日",
        ),
    )
    assert statement.plainness > 0.9 > 0.5 > teaser.plainness
    assert [one.is_roundup for one in (statement, teaser, roundup)] == [False, False, True]


@pytest.mark.parametrize(
    "title",
    [
        "",
        "Show HN: A tiny database",
        "tidewater / nimbus",
        "東京で新しい駅が開業しました",
        "서울 지진",
    ],
)
def test_another_language_has_no_rating(title):
    assert rate(title) is None


def test_the_script_and_the_width_do_not_matter():
    assert rate("央行宣佈降息０．５個百分點") == rate("央行宣布降息0.5个百分点")


def test_the_words_that_weighed_most_are_the_titles_own():
    assert "遇难" in telling_words("青岚工厂爆炸致12人遇难", "value")


def test_any_text_gets_a_sound_rating_or_none():
    chance = random.Random(1)
    for _ in range(300):
        title = "".join(chance.choices("地震遇难了 ，#a9\0😀", k=chance.choice((2, 9, 900))))
        if rating := rate(title, chance.choice(("weibo", "unknown"))):
            assert 0 <= rating.value <= 3
            assert sum(rating.categories) == pytest.approx(1)
            assert len(telling_words(title, "value")) <= 3


def test_the_weights_are_numbers_alone_and_small():
    weights = (files("service.editorial") / "titles.weights").read_bytes()
    header, _, table = weights.partition(b"\n")
    assert json.loads(header).keys() == {"biases", "scales"}
    assert len(table) == BUCKETS * len(COLUMNS) < 4_000_000
