"""Opt-in: set TEST_OLLAMA_URL and TEST_OLLAMA_MODEL. Checks the protocol, not the writing."""

import os

import pytest

from tests.world.telegram import CHANNEL

URL, NAME = os.environ.get("TEST_OLLAMA_URL"), os.environ.get("TEST_OLLAMA_MODEL")
TITLE = "Port Selwyn opens a second ferry terminal"
ARTICLE = {
    "title": TITLE,
    "text": "Port Selwyn opened its second ferry terminal on Monday. It cost 40 million dollars.",
    "url": "https://paper.example/ferry",
}

pytestmark = [
    pytest.mark.skipif(not (URL and NAME), reason="set TEST_OLLAMA_URL and TEST_OLLAMA_MODEL"),
    pytest.mark.parametrize("kind", ["ollama", "openai"]),
]


def run(world, kind, name):
    url = URL.rstrip("/") + ("/v1" if kind == "openai" else "")
    model = {"kind": kind, "url": url, "name": name, "timeout_seconds": 400}
    if kind == "openai":
        model["response_format"] = "json_schema"
    world.settings |= {"language": "en", "pass_seconds": 600, "models": [model]}
    world.search.articles = lambda query: [ARTICLE]
    world.hot_list(TITLE)
    report = world.run()
    [post] = world.telegram.posts_in(CHANNEL)
    assert (post.headline, post.links) == (TITLE, [ARTICLE["url"]])
    return report, post


def test_a_whole_pass_gets_a_valid_answer_and_checks_it(world, kind):
    report, _ = run(world, kind, NAME)
    first = report.outputs["calls"][0]
    assert (first["task"], first["error"], first["tokens"] > 0) == ("brief", None, True)
    assert "no model wrote" not in world.decisions(TITLE)[-1].reason


def test_a_model_that_is_not_installed_is_named_and_the_post_quotes(world, kind):
    report, post = run(world, kind, "not-installed")
    assert report.status == "partial-succeeded"
    assert "model not-installed: HTTP 404" in report.error
    assert "” — paper.example" in post.text
