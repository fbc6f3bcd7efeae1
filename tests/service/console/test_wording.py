"""Faults reach the operator as finished Chinese, wherever they are shown."""

import pytest
from bs4 import BeautifulSoup

from service.common.calls import HostError
from tests.service.console.test_actions import DIGEST, DIGEST_PAGE, METRO, with_draft
from tests.world.desk import Desk
from tests.world.programs import free_port
from tests.world.telegram import OPERATOR, refusal


@pytest.mark.parametrize(("said", "words"), [("", "HTTP 500"), ("busy", "HTTP 500: busy")])
def test_a_refusal_has_a_colon_only_before_words(said, words):
    assert str(HostError(said, 500)) == words


def test_a_failed_model_call_is_chinese_but_in_json(world, in_chinese):
    world.settings["language"] = "zh"
    world.settings["models"][0]["url"] = f"http://127.0.0.1:{free_port()}"
    world.hot_list(METRO)
    [call] = world.run().outputs["calls"]
    assert ("cannot be reached" in call["error"], "cause" in call) == (True, False)
    desk = Desk(world)
    page = BeautifulSoup(desk.client.get(f"/events/{desk.id(METRO)}").text, "html.parser")
    for text in (page.select_one("li .bad").text, world.cli("why", METRO).stdout):
        assert ("请检查" in text, "cannot be reached" in text) == (True, False)


def test_the_alert_about_a_draft_names_it_and_the_next_step(world, in_chinese):
    with_draft(world)
    text = world.telegram.posts_in(OPERATOR)[-1].text
    assert all(part in text for part in ("每日简报 · 2030-03-04", "控制台", "--name daily"))


def test_no_page_shows_a_backtick(world):
    desk = with_draft(world)
    world.telegram.intercept = refusal(400, "Bad Request: chat not found")
    receipt = desk.order("approve", DIGEST).location
    pages = [desk.page(path) for path in (receipt, DIGEST_PAGE, "/", "/events")]
    pages.append(BeautifulSoup(desk.order("dismiss", "none").text, "html.parser"))
    assert [page.text.count("`") for page in pages] == [0] * 5
    assert all(page.select("main code") for page in pages)
