"""Telegram tells a bot its standing in a channel only if it is an administrator there."""

import pytest
from click.testing import CliRunner

from service.cli.main import main
from tests.world.telegram import CHANNEL, TOKEN

FIX = "make the bot an administrator that may post"


@pytest.fixture(autouse=True)
def _no_administrator(telegram):
    telegram.members[CHANNEL] = {"status": "left"}


def test_init_names_the_fix(telegram, models):
    addresses = ["--language", "en", "--telegram-url", telegram.url, "--ollama-url", models.url]
    result = CliRunner().invoke(main, ["init", *addresses, "--bot-token", TOKEN, "--chat", CHANNEL])
    assert result.exit_code == 1
    assert f"'member list is inaccessible': {FIX}" in result.stderr


def test_doctor_names_the_fix(world):
    world.hot_list("青岚市地铁5号线开通")
    result = world.cli("doctor")
    assert result.returncode == 1
    assert FIX in result.stdout
