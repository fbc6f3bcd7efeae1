import pytest

from tests.world.chats import BOT_PATHS, TOKEN, GroupBot
from tests.world.programs import free_port


@pytest.fixture
def doctor(world):
    def run(*options, **channel):
        world.settings |= {"channels": [channel], "search": [], "models": []}
        world.hot_list("青岚市地铁5号线开通")
        result = world.cli("doctor", *options)
        assert TOKEN not in result.stdout + result.stderr
        return result

    return run


def test_a_group_bot_set_up_as_a_webhook_is_a_configuration_error(doctor):
    result = doctor(kind="webhook", url=f"http://127.0.0.1:{free_port()}{BOT_PATHS['dingtalk']}")
    assert (result.returncode, 'set kind = "dingtalk"' in result.stderr) == (2, True)


def test_only_send_shows_the_group_anything(doctor):
    with GroupBot("feishu", "SECsigning") as bot:
        assert doctor(kind="feishu", url=bot.address).returncode == 0
        assert [call.method for call in bot.calls] == ["OPTIONS"]
        unsigned = doctor("--send", kind="feishu", url=bot.address)
        assert (unsigned.returncode, "copy `secret`" in unsigned.stdout) == (1, True)
        assert doctor("--send", kind="feishu", url=bot.address, secret=bot.secret).returncode == 0
        assert [shown.title for shown in bot.shown] == ["A test from hotbrief"]


def test_a_bot_that_cannot_be_reached_fails_without_a_message(doctor):
    result = doctor(kind="wecom", url=f"http://127.0.0.1:{free_port()}{BOT_PATHS['wecom']}")
    assert (result.returncode, "WeCom cannot be reached" in result.stdout) == (1, True)
