"""No story's text stands under another's title."""

import pytest

from tests.world.roundups import BANK, ENGLISH, NEWS, PORT, RICE, under_headings

PLAIN = "".join(f"<p>{text}</p>" for text in NEWS.values())
LINK = "https://a.example/morning"


def post_of(world, title, text):
    world.settings |= {"search": [], "models": []}
    world.feed({"title": title, "link": LINK, "description": text})
    world.run()
    [post] = world.telegram.posts
    return post.text


def quoted(post):
    return [heading for heading, text in (NEWS | ENGLISH).items() if text[:12] in post]


@pytest.mark.parametrize("text", [under_headings(NEWS), PLAIN], ids=["headings", "plain"])
@pytest.mark.parametrize(
    ("title", "told"),
    [
        ("科技早报：青岚港新码头启用等", [PORT]),
        ("青岚港新码头启用；望舒银行下调存款利率｜每日要闻", [PORT, BANK]),
        ("青岚港新码头启用", [PORT]),
        ("科技早报：星槎三号卫星发射成功等", []),
    ],
)
def test_a_post_quotes_what_its_title_names_or_nothing(world, title, told, text):
    assert quoted(post_of(world, title, text)) == told


def test_an_english_newsletter_is_quoted_where_its_title_points(world):
    post = post_of(world, "Morning Briefing: Ferry strike ends", under_headings(ENGLISH))
    assert quoted(post) == ["Ferry crews end their strike after nine days"]


def test_a_title_that_names_only_its_column_may_stand_over_any_story(world):
    assert RICE in quoted(post_of(world, "科技早报 3 月 4 日", PLAIN))


def test_a_feature_keeps_its_opening_anecdote(world):
    text = "老周凌晨四点就出了门。他在青岚港干了三十年，今天要去新码头上班。"
    assert text in post_of(world, "青岚港新码头启用之后", text)


def test_a_roundup_gives_another_event_only_the_story_that_they_share(world):
    world.hot_list("望舒银行宣布下调一年期存款利率")
    post = post_of(world, "早报｜望舒银行宣布下调一年期存款利率", under_headings(NEWS))
    assert quoted(post) == [BANK]


def test_a_roundups_page_is_quoted_only_on_its_title(world):
    world.settings |= {"search": [], "models": []}
    world.settings["articles"] = {"max_per_pass": 2, "allow_private": ["127.0.0.1"]}
    page = f"<html><head><meta charset='utf-8'></head><body><article>{PLAIN}</article></body>"
    link = world.sites.serve("/morning", page.encode())
    world.feed({"title": "科技早报：青岚港新码头启用等", "link": link})
    world.run()
    assert quoted(world.telegram.posts[0].text) == [PORT]
