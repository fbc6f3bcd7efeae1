import os
from pathlib import Path

import pytest
from hypothesis import settings

from service.stages.alert import stage as alert_stage
from tests.world.models import Models
from tests.world.programs import RedisServer, require
from tests.world.search import Search
from tests.world.sites import Sites
from tests.world.telegram import Telegram
from tests.world.world import World

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")

_REAL_DATA = os.environ.get("HOTBRIEF_REAL_DATA")
_BROWSER_FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --disable-dev-shm-usage"
)


@pytest.fixture(autouse=True)
def _isolated(monkeypatch, tmp_path):
    """Keep the developer's own configuration, store and proxy out of every test."""
    for name in list(os.environ):
        if name.upper().startswith("HOTBRIEF_") or name.upper().endswith("_PROXY"):
            monkeypatch.delenv(name)
    for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        monkeypatch.setenv(name, str(tmp_path / name.lower()))
    monkeypatch.setattr("scrapers.isolation._IDLE_SECONDS", 60)  # one worker serves many tests


@pytest.fixture(autouse=True)
def _alert_lines_in_english(request, monkeypatch):
    """Most tests want Chinese posts and match a fault's English, which no one `language` gives."""
    if "in_chinese" not in request.fixturenames:
        lines = alert_stage._lines
        monkeypatch.setattr(alert_stage, "_lines", lambda texts, _: lines(texts, "en"))


@pytest.fixture
def in_chinese(world):
    """The operator is told everything in Chinese, as by default outside tests."""
    world.settings["language"] = "zh"


@pytest.fixture(scope="session")
def real_data():
    if not _REAL_DATA:
        pytest.skip("HOTBRIEF_REAL_DATA is not set")
    return Path(_REAL_DATA).resolve()


@pytest.fixture
def sites():
    with Sites() as server:
        yield server


@pytest.fixture
def telegram():
    with Telegram() as server:
        yield server


@pytest.fixture
def search():
    with Search() as server:
        yield server


@pytest.fixture
def models():
    with Models() as server:
        yield server


@pytest.fixture
def redis_server(tmp_path):
    server = RedisServer(tmp_path)
    yield server
    server.stop()


@pytest.fixture
def world(tmp_path, sites, telegram, search, models):
    world = World(tmp_path, sites, telegram, search, models)
    yield world
    world.close()


@pytest.fixture(params=["sqlite", "redis"])
def on_each_store(request, world):
    if request.param == "redis":
        world.settings["store"]["url"] = request.getfixturevalue("redis_server").url


@pytest.fixture
def browser(tmp_path):
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = require("chromium")
    only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    as_root = ["--no-sandbox"] * (os.geteuid() == 0)
    for flag in (
        *_BROWSER_FLAGS.split(),
        only_loopback,
        *as_root,
        f"--user-data-dir={tmp_path}/profile",
    ):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(require("chromedriver"))) as driver:
        driver.implicitly_wait(30)
        yield driver
