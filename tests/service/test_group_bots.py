"""Group bots as channels and as alert routes, from their settings to what the group sees."""

import logging

import pytest

from channels.channel import NotSent
from service.config.load import ConfigError, validated
from service.config.secrets import Redactor
from service.stages.alert.routes import routes_of
from tests.world.chats import BOT_PATHS, TOKEN, GroupBot
from tests.world.server import Answer

METRO = "青岚市地铁5号线开通"
SECRET = "SECstandinsecret"
URLS = {kind: f"https://im.example{path}" for kind, path in BOT_PATHS.items()}


def channel(kind, url, **settings):
    return {"kind": kind, "url": url, "min_score": 0, "categories": "all"} | settings


@pytest.mark.parametrize("kind", BOT_PATHS)
def test_a_post_waits_for_a_bot_that_refuses_and_no_secret_is_kept(world, caplog, kind):
    caplog.set_level(logging.DEBUG, "service")
    world.hot_list(METRO)
    with GroupBot(kind, SECRET * (kind != "wecom"), world.runner().services.clock) as bot:
        pasted = f"{bot.address[:-5]} {bot.address[-5:]} "
        world.settings["channels"] = [channel(kind, pasted, secret=bot.secret)]
        bot.fault = {"errcode": 93000, "errmsg": f"no {TOKEN} {bot.secret}"}
        assert world.run().outputs["posted"] == 0
        bot.fault = None
        assert world.run().outputs["posted"] == 1
    [shown] = bot.shown
    assert METRO in shown.title + shown.text
    assert shown.links
    stored = b"".join(file.read_bytes() for file in world.folder.glob("store.db*"))
    assert b"93000" in stored
    assert [s for s in (TOKEN, SECRET) if s.encode() in stored or s in caplog.text] == []


@pytest.mark.parametrize("kind", ["feishu", "dingtalk"])
def test_an_alert_is_signed_and_needs_no_format(world, kind):
    with GroupBot(kind, SECRET, world.runner().services.clock) as bot:
        bot.keyword = "hotbrief"
        world.settings["alerts"] = {"url": bot.address, "secret": SECRET, "after_failures": 1}
        world.source("weibo", "weibo", Answer(status=404))
        world.run()
    assert (bot.refused, "weibo" in bot.shown[0].text) == ([], True)


def test_alerts_keep_to_their_share_of_a_channels_bot_across_passes(world, monkeypatch):
    monkeypatch.setattr("service.stages.alert.bot_route._GAP_SECONDS", 0)

    def alert():
        routes_of(world.runner().services)["url"]("hotbrief", "a fault")

    with GroupBot("dingtalk") as bot:
        world.settings["channels"] = [channel("dingtalk", bot.address)]
        world.settings["alerts"] = {"url": f"{bot.address}&timestamp=1&sign=old"}
        for _ in range(4):
            alert()
        with pytest.raises(NotSent):
            alert()
        world.settings["channels"] = [{"kind": "terminal"}]
        alert()
        bot.fault = {"errcode": 410100, "errmsg": "send too fast"}
        for _ in range(2):
            with pytest.raises(NotSent):
                alert()
    assert (len(bot.shown), len(bot.calls)) == (5, 6)


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        *(({"channels": [channel("webhook", URLS[k])]}, f'set kind = "{k}"') for k in URLS),
        ({"channels": [channel("feishu", URLS["wecom"])]}, 'WeCom bot; set kind = "wecom"'),
        ({"channels": [{"url": URLS["dingtalk"]}]}, 'add kind = "dingtalk"$'),
        ({"channels": [channel("wecom", URLS["wecom"], secret="s")]}, "have no signing"),
        ({"channels": [channel("wecom", TOKEN)]}, "starts with http"),
        ({"channels": [{"kind": "dingtalk"}]}, "set `url`"),
        ({"channels": [channel("wecom", URLS["wecom"], link_preview=True)]}, '"telegram"'),
        ({"alerts": {"url": URLS["wecom"], "secret": "s"}}, "have no signing"),
        ({"alerts": {"url": "https://a.example", "secret": "s"}}, "signs only for"),
    ],
)
def test_a_wrong_setting_names_its_fix(settings, complaint):
    with pytest.raises(ConfigError, match=complaint) as caught:
        validated(settings)
    assert TOKEN not in str(caught.value)


@pytest.mark.parametrize("kind", URLS)
def test_the_token_alone_is_masked(kind):
    redact = Redactor(validated({"channels": [channel(kind, URLS[kind])]}))
    assert redact(f"bad {TOKEN}") == "bad ***"


def test_a_bots_secret_need_not_be_base64():
    settings = validated({"channels": [channel("feishu", URLS["feishu"], secret="whsec_!")]})
    assert settings.channels[0].secret.get_secret_value() == "whsec_!"
