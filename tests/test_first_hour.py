"""A new user's first hour: `init`, `serve` on Redis, and the Qinglong task as it was printed."""

import json
import re
import subprocess

import pytest

from tests.world.inquiries import InquiredModels, InquiredTelegram
from tests.world.models import MODEL
from tests.world.programs import HOTBRIEF, Service, free_port
from tests.world.qinglong import run_task
from tests.world.search import BOCHA_KEY
from tests.world.server import Answer
from tests.world.telegram import CHANNEL, OPERATOR, TOKEN

CAPTURES = {
    "weibo": "summary-2026-10-23.html",
    "baidu": "board-page-2026-10-23.html",
    "toutiao": "hot-board-2026-10-21.json",
    "zhihu": "hot-list-web-2026-10-23.json",
    "douyin": "web-hot-search-2026-10-23.json",
    "thepaper": "right-sidebar-2026-10-23.json",
    "bilibili": "hotword-2026-10-23.json",
    "tieba": "topic-list-2026-10-23.json",
}


@pytest.fixture
def telegram():
    with InquiredTelegram() as server:
        yield server


@pytest.fixture
def models():
    """It reasons before every answer, and limits the rate once."""
    limits = [Answer({"error": "too many requests, try again in 1s"}, 429)]
    with InquiredModels() as server:
        server.reasoning_tokens = 2500
        server.fault = lambda call: limits.pop() if call.body and limits else server.handle(call)
        yield server


def test_the_printed_task_posts_checked_briefs_once(world, real_data, redis_server):
    config = world.folder / "config.toml"
    flags = {
        "--bot-token": TOKEN,
        "--chat": CHANNEL,
        "--alert-chat": OPERATOR,
        "--telegram-url": world.telegram.url,
        "--model": MODEL,
        "--ollama-url": world.models.url,
        "--search": "bocha",
        "--search-key": BOCHA_KEY,
        "--search-url": world.search.url,
        "--port": free_port(),
    }
    command = [HOTBRIEF, "--config", config, "init", *(f"{k}={v}" for k, v in flags.items())]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    [task] = re.findall(r"(?m)^task .+", printed)

    text = config.read_text(encoding="utf-8")
    assert re.findall(r'(?m)^\[\[sources]]\nkind = "(\w+)"', text) == list(CAPTURES)
    for kind, name in CAPTURES.items():
        url = world.sites.serve(f"/{kind}", (real_data / "captures" / kind / name).read_bytes())
        text = text.replace(f'kind = "{kind}"', f'kind = "{kind}"\nurl = "{url}"')
    additions = f'[store]\nurl = "{redis_server.url}"\n[articles]\nmax_per_pass = 0\n'
    config.write_text(text + additions, encoding="utf-8")

    service = Service(config)
    try:
        first, second = (run_task(task, world.folder) for _ in range(2))
    finally:
        service.stop()

    assert (first.returncode, first.stderr, second.returncode) == (0, "", 0)
    report = json.loads(first.stdout)["data"]
    assert (report["status"], report["outputs"]["sources"]) == ("succeeded", len(CAPTURES))
    assert world.telegram.posts_in(OPERATOR) == []
    posts = world.telegram.posts_in(CHANNEL)
    assert len(posts) == report["outputs"]["posted"] == 3
    for post in posts:
        assert "为何重要" in post.text
        assert "草稿" not in post.text
        assert post.links
    assert redis_server.client.zcard("hotbrief:posts:main") == 3
    assert json.loads(second.stdout)["data"]["outputs"]["new"] == 0
