"""Channels of every kind, from their settings to what arrives."""

import sys

import pytest

from service.config.load import ConfigError, load_settings
from service.operator.actions import OperatorAction, submit
from service.store.outbox import unfinished_work
from tests.world.chats import TOKEN, URLS, Chats
from tests.world.mail import PASSWORD, MailServer, hang_up, trust_the_authority
from tests.world.programs import to_toml
from tests.world.server import HANG_UP, Answer

METRO, DIKE = "青岚市地铁5号线开通", "沿海三县海堤加固工程完工"
MAIL = {"kind": "email", "host": "smtp.example.com", "sender": "a@b.example", "to": "c@d.example"}
HOOK = {"kind": "webhook", "url": f"https://example.com/{TOKEN}"}


@pytest.fixture(autouse=True)
def chats(monkeypatch):
    with Chats(monkeypatch) as server:
        yield server


@pytest.fixture
def mail(monkeypatch, tmp_path):
    trust_the_authority(monkeypatch, tmp_path)
    with MailServer() as server:
        yield server


@pytest.fixture
def load(tmp_path):
    def load(channel):
        file = tmp_path / "config.toml"
        file.write_text(to_toml({"channels": [channel]}), encoding="utf-8")
        return load_settings(file, {}).channels[0]

    return load


def add(world, kind, **settings):
    channel = {"name": kind, "kind": kind, "min_score": 0, "categories": "all"}
    world.settings["channels"].append(channel | settings)


def hooked(world):
    return [call.json for call in world.sites.calls if call.path == "/hook"]


def test_channels_differ_while_an_event_is_searched_once(world, mail, chats):
    world.hot_list(METRO)
    world.hot_list(DIKE, name="other")
    add(world, "email", language="en", sources=["weibo"], **mail.settings)
    add(world, "webhook", url=world.sites.serve("/hook", ""), sources=["other"])
    add(world, "apprise", url=URLS["wecom"], exclude=["海堤"], seconds_between_posts=0)
    add(world, "terminal", language="en", max_first_pass=1)

    report = world.run()
    assert (report.status, report.outputs["posted"]) == ("succeeded", 6)
    assert sorted(world.search.queries) == sorted([METRO, DIKE])
    assert sorted(world.telegram.headlines()) == sorted([METRO, DIKE])
    [letter], [body], [text] = mail.letters, hooked(world), chats.texts
    assert letter["Subject"] == METRO
    assert "Why it matters" in letter.get_body(["plain"]).get_content()
    assert (body["data"]["headline"], body["data"]["language"]) == (DIKE, "zh")
    assert text.startswith(METRO)
    assert "为何重要" in text
    assert world.terminal.getvalue().count("Why it matters") == 1

    # A changed footer is edited where that is possible, and is no news elsewhere.
    world.hot_list(DIKE, METRO, name="other")
    report = world.run(hours_later=1)
    assert (report.status, len(mail.letters), len(chats.texts)) == ("succeeded", 1, 1)


@pytest.mark.parametrize("change", ["listed again", "merged"])
def test_a_one_way_channel_owes_no_edit(world, chats, change):
    world.settings["channels"].clear()
    add(world, "apprise", url=URLS["wecom"], seconds_between_posts=0)
    world.hot_list(METRO, DIKE)
    events = [post["event"] for post in world.run().outputs["posts"]]
    world.settings["channels"][0]["seconds_between_posts"] = 600
    services = world.runner().services
    if change == "merged":
        submit(services, OperatorAction(action="merge", event=events[0], other=events[1]))
    else:
        world.hot_list(METRO, DIKE, name="other")
        world.run()
    assert (unfinished_work(services.store, "apprise"), len(chats.texts)) == ([], 2)


def test_a_doubtful_webhook_is_sent_again_under_its_key(world):
    answers = iter([HANG_UP, Answer(status=429, headers={"Retry-After": "0"}), ""])
    world.hot_list(METRO)
    world.settings["channels"].clear()
    add(world, "webhook", url=world.sites.serve("/hook", lambda call: next(answers)))
    assert world.run().outputs["posted"] == 1
    assert hooked(world) == hooked(world)[:1] * 3


def test_a_doubtful_letter_is_not_sent_again(world, mail):
    mail.replies["DATA"] = hang_up
    world.hot_list(METRO)
    world.settings["channels"].clear()
    add(world, "email", **mail.settings)
    world.run()
    world.run(hours_later=1)
    assert (len(mail.letters), world.outcomes(METRO)) == (1, ["unknown"])


def test_a_broken_channel_holds_its_posts_alone_and_stores_no_secret(world, mail, chats):
    chats.fault = {"errcode": 93000, "errmsg": f"invalid webhook url {TOKEN}"}
    world.hot_list(METRO)
    add(world, "apprise", url=URLS["wecom"], seconds_between_posts=0)
    add(world, "webhook", url=f"{world.sites.url}/{TOKEN}")
    add(world, "email", **mail.settings)
    assert world.run().outputs["posted"] == 2
    chats.fault = None
    assert (world.run(hours_later=1).outputs["posted"], len(chats.texts)) == (1, 1)
    stored = b"".join(file.read_bytes() for file in world.folder.glob("store.db*"))
    assert b"93000" in stored
    assert [secret for secret in (TOKEN, PASSWORD) if secret.encode() in stored] == []


@pytest.mark.parametrize(
    ("channel", "complaint"),
    [
        (HOOK | {"chat": "@news"}, 'chat: it belongs to kind = "telegram", not "webhook"'),
        (MAIL | {"proxy": "http://a.example"}, 'proxy: it belongs to kind = "webhook" or'),
        ({"kind": "apprise", "url": URLS["wecom"], "secret": "s"}, "secret: it belongs to"),
        ({"host": "smtp.example.com"}, '`host` is set, so add kind = "email"'),
        ({"kind": "webhook"}, "set `url`"),
        (HOOK | {"url": URLS["wecom"]}, "url: write an address that starts with http"),
        (HOOK | {"secret": f"whsec_{TOKEN}!"}, "secret: what follows whsec_ must be base64"),
        (MAIL | {"to": []}, "set `to`"),
        (MAIL | {"to": "a@b.example\nBcc: c@d.example"}, "to[1]: write an address"),
        (MAIL | {"sender": "A, B <a@b.example>"}, "sender: write"),
        (MAIL | {"sender": ""}, "set `sender`"),
        (MAIL | {"host": "smtp.example.com:465"}, "host: write only the host's name"),
        (MAIL | {"password": TOKEN}, "set both `username` and `password`"),
        ({"kind": "apprise", "url": f"nosuch://{TOKEN}"}, "url: Apprise does not accept it"),
        ({"kind": "apprise", "url": f"{URLS['wecom']}, {URLS['feishu']}"}, "url: write one URL"),
        ({"kind": "apprise", "url": URLS["wecom"], "proxy": "socks5://a"}, "proxy: Apprise takes"),
    ],
)
def test_a_wrong_setting_names_its_fix(load, caplog, channel, complaint):
    with pytest.raises(ConfigError) as caught:
        load(channel)
    assert complaint in str(caught.value)
    assert TOKEN not in f"{caught.value} {caplog.text}"


def test_a_missing_extra_is_a_configuration_error(load, monkeypatch):
    monkeypatch.setitem(sys.modules, "apprise", None)
    with pytest.raises(ConfigError, match="pip install apprise"):
        load({"kind": "apprise", "url": URLS["wecom"]})


@pytest.mark.parametrize(
    ("given", "used"),
    [
        ({}, ("starttls", 587)),
        ({"port": 465}, ("tls", 465)),
        ({"port": 25}, ("starttls", 25)),
        ({"security": "TLS"}, ("tls", 465)),
        ({"security": "none"}, ("none", 25)),
    ],
)
def test_mail_is_plain_only_by_choice(load, given, used):
    channel = load(MAIL | given)
    assert (channel.smtp_security, channel.smtp_port) == used
