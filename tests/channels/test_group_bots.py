import json
import re
import unicodedata
from contextlib import ExitStack
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from channels.channel import NotSent, OutcomeUnknown, Rejected, SendError, Unexplained, Unusable
from channels.group_bots import BOTS, kind_at
from channels.message import Entry, Link, Listing, Message, Section
from tests.world import chats
from tests.world.chats import TOKEN
from tests.world.messages import DIGEST, FOLLOW_UP, PAPER, POST, WIRE
from tests.world.server import HANG_UP, Answer

NOW = 1_700_000_000


class Group:
    """A channel with its stand-in, on a clock that moves at the channel's usual pace."""

    def __init__(self, kind):
        self.now, secret = NOW, "secret" * BOTS[kind].can_sign
        self.app = chats.GroupBot(kind, secret, lambda: self.now)
        self.bot = BOTS[kind](
            url=self.app.address, secret=secret, timeout_seconds=20, clock=lambda: self.now
        )

    def send(self, message):
        before = len(self.app.shown)
        for part in self.bot.render(message):
            self.bot.send(part)
            self.now += self.bot.usual_pace_seconds
        return self.app.shown[before:]

    def read(self, message):
        return [self.app.read(part.encode()) for part in self.bot.render(message)]

    def failure(self):
        with pytest.raises(SendError) as caught:
            self.send(POST)
        assert TOKEN not in f"{caught.value} {caught.value.__context__} {self.bot}"
        return caught.value


@pytest.fixture
def group_of():
    with ExitStack() as stack:

        def start(kind):
            group = Group(kind)
            stack.enter_context(group.app)
            return group

        yield start


@pytest.fixture(params=BOTS)
def group(request, group_of):
    return group_of(request.param)


def watch(*entries):
    return Message(kind="watch", headline="关注", language="zh", sections=(Section("词", entries),))


def folded(text):
    return "".join(unicodedata.normalize("NFKC", text).split())


def test_a_post_has_its_headline_its_lines_and_its_links(group):
    [shown] = group.send(POST)
    is_card = group.app.kind == "feishu"
    assert ([shown.title] if is_card else shown.bold) == [POST.headline]
    assert shown.text.splitlines() == [
        *[POST.headline] * (not is_card),
        "5号线今晨开通，全长31公里。",
        "为何重要：通勤时间缩短一半。",
        "• 共设22站。",
        "• 首周免费。",
        "📎 晨报 · Wire",
        "🔥 微博 #1 · 百度 #3   #社会",
    ]
    assert shown.links == [(PAPER.label, PAPER.url), (WIRE.label, WIRE.url)]


def test_digests_batches_and_bare_headlines_are_one_message_each(group):
    batch = Message(kind="batch", headline="2 posts", posts=(POST, FOLLOW_UP))
    [digest], [both], [bare] = map(group.send, (DIGEST, batch, Message(headline="Tides")))
    assert digest.bold[-2:] == ["社会", "财经"]
    assert (POST.headline, "https://t.me/news/7") in digest.links
    assert both.bold == [POST.headline, FOLLOW_UP.headline]
    assert "Follows: Line 5 opens" in both.text
    assert bare.text == "Tides"


@pytest.mark.parametrize("word", ["青岚", "C++", "*ST", ".NET", "《青岚》", "A_B", "🚇", "C#"])
@pytest.mark.parametrize("title", ["学{}的人", "{}涨停", "“{}”", "a{}", "{}"])
def test_a_watched_word_is_bold_wherever_it_stands(word, title):
    start = title.index("{")
    entry = Entry(
        headline=title.format(word),
        marks=((start, start + len(word)),),
        sources=(replace(WIRE, rank=31),),
    )
    for kind, bot in BOTS.items():
        [part] = bot(url="", timeout_seconds=1, clock=float).render(watch(entry))
        source = json.loads(re.findall(r'"(?:content|text)":(".*?(?<!\\)")', part)[-1])
        shown = chats.read_markdown(kind, source)
        assert folded(shown.bold[-1]) == folded(word)
        assert folded(entry.headline) in folded(shown.text)
        assert shown.links == [("Wire #31", WIRE.url)]


BITS = [
    *"\\`*_[]()<>~|#!&;:-+=@. \n\t\r\u2028\u3000\x00\ud800a1字，",
    *("<at id=all></at>", "<@all>", "@所有人", ":DONE:", "[微笑]", "![x](http://e.example/i)"),
    *("**", "1. ", "\n\n", "    ", "---", "&lt;", "&#60;", "www.e.example", "<font color=red>"),
]
TEXTS = st.lists(st.sampled_from(BITS), max_size=6).map("".join)


def test_scraped_text_is_only_ever_text(group):
    @settings(max_examples=120, deadline=None, derandomize=True, database=None)
    @given(TEXTS, TEXTS, TEXTS, st.sampled_from([1, 1, 1, 400]))
    def check(one, two, path, times):
        link = Link(f"L{two}", f"https://paper.example/{path}")
        post = Message(
            headline=one, summary=two * times, points=(one,), sources=(link,), tag=two,
            listings=(Listing(one, 1),),
        )  # fmt: skip
        entry = Entry(headline=one + two + one, marks=((len(one), len(one + two)),))
        for message, links in ((post, 1), (watch(entry), 0)):
            parts = group.read(message)
            assert [found for s in parts for found in s.mentions + s.other_markup] == []
            hosts = [href[:22] for shown in parts for _, href in shown.links]
            assert hosts == ["https://paper.example/"] * links
            said = folded(re.sub("[\x00\ud800]", "", two))
            assert times > 1 or said in folded(parts[0].text)
            allowed = folded(re.sub("[\x00\ud800]", "", f"关注{one if links else two}"))
            assert all(folded(bold) in allowed for shown in parts for bold in shown.bold)

    check()


def test_a_long_message_is_split_between_entries_and_loses_nothing(group):
    links = [Link("微博", f"https://s.example/?q={'%E5%B2%9A' * 12}{n}", n) for n in range(1, 201)]
    entries = [Entry(headline=f'青岚"第{link.rank}条"', sources=(link,)) for link in links]
    parts = group.send(watch(*entries))
    assert [href for shown in parts for _, href in shown.links] == [link.url for link in links]
    for number, shown in enumerate(parts, 1):
        assert shown.text.startswith(f"({number}/{len(parts)})")
        assert shown.text.count("• 青岚") == len(shown.links)


def test_one_part_is_filled_to_near_the_limit(group):
    def message(length):
        return replace(POST, summary="岚" * length)

    limit = 4096 if group.app.kind == "wecom" else 20_000
    lengths = range(limit // 3, 0, -5)
    most = next(length for length in lengths if len(group.bot.render(message(length))) == 1)
    assert len(group.send(message(most))) == 1
    assert len(group.app.calls[0].body) > limit - 120


def test_a_huge_title_or_link_does_not_lose_the_post(group):
    huge = Link("长链接", "https://paper.example/" + "a" * 30_000)
    parts = group.send(replace(POST, headline="岚*" * 4000, sources=(huge, WIRE)))
    text = "".join(shown.text for shown in parts)
    assert (text.count("岚"), "长链接" in text) == (4000, True)
    assert [link for shown in parts for link in shown.links] == [("Wire", WIRE.url)]


@pytest.mark.parametrize(
    ("url", "href"),
    [
        ("https://a.example/x_(y) z?q=岚", "https://a.example/x_%28y%29%20z?q=%E5%B2%9A"),
        ("https://岚.example/100%", "https://xn--xit.example/100%25"),
        ("https://a.example/?a=%23&copy;", "https://a.example/?a=%23&copy%3B"),
        ("https://a..example/", None),
        ("https://a b/", None),
        ("javascript:alert(1)", None),
    ],
)
def test_a_link_works_or_is_left_out(group_of, url, href):
    [shown] = group_of("feishu").send(replace(POST, sources=(Link("晨报", url),)))
    assert (dict(shown.links).get("晨报"), "晨报" in shown.text) == (href, True)


def test_signatures_match_the_worked_examples(group_of):
    feishu, dingtalk = group_of("feishu"), group_of("dingtalk")
    fresh = dingtalk.bot
    dingtalk.bot = replace(fresh, url=f"{fresh.url}&timestamp=1&sign=old%3D")
    assert feishu.send(POST) + dingtalk.send(POST)
    assert feishu.app.calls[0].json["sign"] == "fiWS2+gh28DOydAv7hzONH/mDn9+b1Y4Y5ivXWXy8vA="
    assert dingtalk.app.calls[0].query["sign"] == "OuzzJR5+xZ4/EYwqtNt6sMYZQMTa/HEGvc9miJe7XzY="
    assert dingtalk.bot.address == fresh.address


def test_the_usual_pace_leaves_room_for_alerts(group_of):
    group = group_of("dingtalk")
    for _ in range(16):
        group.send(POST)
    group.now -= group.bot.usual_pace_seconds
    for _ in range(4):
        group.bot.send(group.bot.render_plain("an alert"))
    assert group.failure().retry_after_seconds == 600


@pytest.mark.parametrize(
    ("kind", "codes", "words", "error", "told"),
    [
        ("feishu", [9499], "too many request", NotSent, 60),
        ("feishu", [11232], "", NotSent, 60),
        ("feishu", [9499], "Bad Request", Rejected, ""),
        ("feishu", [19001, 19007], TOKEN, Unusable, "check `url`"),
        ("feishu", [19021], "sign match fail", Unusable, "`secret`"),
        ("feishu", [19022], "Ip Not Allowed", Unusable, "IP address in"),
        ("feishu", [19024], "Key Words Not Found", Unusable, "replace the keyword"),
        ("wecom", [45009], "", NotSent, 60),
        ("wecom", [93000], "invalid, hint: [1], from ip: 203.0.113.9", Unusable, "invalid: check"),
        ("wecom", [40058], "", Rejected, ""),
        ("wecom", [7], "new", Unexplained, "7 new"),
        ("dingtalk", [-1, 660026], "", NotSent, 60),
        ("dingtalk", [410100, 130101], "", NotSent, 600),
        ("dingtalk", [300005, 400101, 400013, 400102, 400106], "", Unusable, "check `url`"),
        ("dingtalk", [310000], "description:关键词不匹配", Unusable, "replace the keyword"),
        ("dingtalk", [310000], "invalid timestamp", Unusable, "clock"),
        ("dingtalk", [310000], "ip 203.0.113.9 not in whitelist", Unusable, "IP address in"),
        ("dingtalk", [430101, 430102, 430103, 430104, 460101], "", Rejected, ""),
        ("dingtalk", [400105, 40035, 43004], "", Unusable, "`kind`"),
    ],
)
def test_each_code_says_what_may_be_done(group_of, kind, codes, words, error, told):
    group = group_of(kind)
    for code in codes:
        body = (
            {"code": code, "msg": words} if kind == "feishu" else {"errcode": code, "errmsg": words}
        )
        group.app.fault = Answer(body, 400 if code == 9499 else 200)
        fault = group.failure()
        assert type(fault) is error
        assert fault.retry_after_seconds == told if error is NotSent else told in str(fault)


@pytest.mark.parametrize(
    ("answer", "error"),
    [
        *((Answer(body), OutcomeUnknown) for body in ("", "<html>", {}, {"StatusCode": 0}, [0])),
        (Answer({"code": False}), OutcomeUnknown),
        (Answer(status=204), OutcomeUnknown),
        (HANG_UP, OutcomeUnknown),
        (Answer({"code": 0}, 502), OutcomeUnknown),
        (Answer({"code": 404}, 404), Unusable),
        (Answer(status=429), NotSent),
    ],
)
def test_only_the_code_0_is_success(group_of, answer, error):
    group = group_of("feishu")
    group.app.fault = answer
    assert type(group.failure()) is error


def test_nothing_leaves_without_the_permit(group):
    with pytest.raises(NotSent):
        group.bot.send(group.bot.render(POST)[0], permit=lambda: False)
    assert group.app.calls == []


def test_plain_text_is_cut_to_fit_and_mentions_nobody(group):
    group.bot.send(group.bot.render_plain('hotbrief <@all> <at user_id="all">' + '"' * 30_000))
    [shown] = group.app.shown
    assert (shown.text[:8], shown.text[-1], shown.mentions) == ("hotbrief", "…", [])


@pytest.mark.parametrize(
    ("url", "kind"),
    [
        ("https://open.larksuite.com/open-apis/bot/v2/hook/x", "feishu"),
        ("https://im.example/proxy/cgi-bin/webhook/send?key=x", "wecom"),
        ("https://oapi.dingtalk.com/robot/send ?access_token=x", "dingtalk"),
        ("https://www.feishu.cn/flow/api/trigger-webhook/x", ""),
        ("https://a.example/robot/sender", ""),
        ("https://a.example/in?next=/robot/send", ""),
    ],
)
def test_an_address_names_its_app_on_any_host(url, kind):
    assert kind_at(url) == kind
