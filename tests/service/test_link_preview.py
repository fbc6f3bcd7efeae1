from dataclasses import replace

import pytest

from channels.bot_api import BotApi
from channels.channel import Trail
from channels.message import Link, Message
from channels.telegram import Telegram
from service.stages.write.article_link import first_article
from tests.world.messages import DIGEST, FOLLOW_UP, PAPER, POST
from tests.world.telegram import CHANNEL, OPERATOR, TOKEN, refusal

PICTURED = replace(POST, article_url=PAPER.url)


@pytest.fixture
def bot(telegram):
    api = BotApi(token=TOKEN, api_url=telegram.url, timeout_seconds=20)
    return Telegram(
        api=api, chat=CHANNEL, probe_chat=OPERATOR, seconds_between_posts=0, link_preview=True
    )


def previews(bot, telegram, message):
    ids = [int(bot.send(part).post_id) for part in bot.render(message)]
    return [post.preview for post in telegram.posts_in(CHANNEL) if post.id in ids]


@pytest.mark.parametrize(
    "url",
    [
        "https://s.weibo.com/weibo?q=%23a%23",
        "https://m.weibo.cn/search?containerid=1",
        "https://www.baidu.com/s?wd=a",
        "https://m.baidu.com/s?sa=fyb&word=a",
        "https://www.douyin.com/hot/123",
        "https://www.douyin.com/search/a",
        "https://search.bilibili.com/all?keyword=a",
        "https://www.toutiao.com/trending/123/?rank=1",
        "https://so.toutiao.com/search?keyword=a",
        "https://tieba.baidu.com/hottopic/browse/hottopic?topic_id=1",
        "https://www.zhihu.com/question/123",
        "https://paper.example/",
        "https://forum.example/item?id=1",
        "ftp://paper.example/a",
    ],
)
def test_a_search_or_a_topic_is_no_article(url):
    links, discussions = [Link("", url), PAPER], {"https://forum.example/item?id=1"}
    assert first_article(links, discussions) == PAPER.url
    assert first_article(links[:1], discussions) == ""


@pytest.mark.parametrize(
    "url",
    [
        "https://mp.weixin.qq.com/s/abc",
        "https://baijiahao.baidu.com/s?id=1&wfr=spider",
        "https://www.thepaper.cn/newsDetail_forward_1",
        "https://www.toutiao.com/article/1",
        "https://www.bilibili.com/video/BV1",
        "https://zhuanlan.zhihu.com/p/1",
        "https://blog.example/?p=12",
        "https://blog.example/search-is-hard",
        "https://paper.example/topics/2030/metro.html",
    ],
)
def test_an_article_is_one(url):
    assert first_article([Link("", url), PAPER], ()) == url


def test_only_an_article_is_previewed_and_only_when_asked(bot, telegram):
    batch = Message(kind="batch", headline="2", posts=(FOLLOW_UP, PICTURED))
    shown = [previews(bot, telegram, message) for message in (PICTURED, batch, POST, DIGEST)]
    assert shown == [[PAPER.url], [PAPER.url], [""], [""]]
    assert previews(replace(bot, link_preview=False), telegram, PICTURED) == [""]
    assert previews(bot, telegram, replace(PICTURED, summary="岚" * 5000)) == ["", PAPER.url]


def test_the_preview_outlasts_the_plain_fallback_and_an_edit(bot, telegram):
    telegram.faults = [refusal(400, "Bad Request: can't parse entities")]
    assert previews(bot, telegram, PICTURED) == [PAPER.url]
    bot.edit("1", *bot.render(replace(PICTURED, tag="科技")))
    [post] = telegram.posts
    assert (post.edits, post.preview, post.headline) == (1, PAPER.url, POST.headline)


def test_an_address_that_telegram_refuses_costs_only_the_preview(bot, telegram):
    assert previews(bot, telegram, replace(POST, article_url="http://intranet/a")) == [""]


def test_a_doubted_post_with_a_preview_is_found(bot, telegram):
    before = int(bot.send("Tides").post_id)
    [part] = bot.render(PICTURED)
    assert bot.send(part).post_id == bot.find(part, Trail(before, None, (before,))).post_id


@pytest.mark.parametrize("is_searched", [True, False])
def test_a_pass_previews_the_evidence_and_never_the_lists_search(world, is_searched):
    world.settings["channels"][0]["link_preview"] = True
    if not is_searched:
        world.settings["search"] = []
    world.hot_list("青岚市地铁5号线开通")
    world.run()
    [post] = world.telegram.posts_in(CHANNEL)
    assert post.links[0].startswith("https://s.weibo.com/") != is_searched
    assert post.preview == (post.links[0] if is_searched else "")
