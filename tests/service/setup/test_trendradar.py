import re

import pytest
from click.testing import CliRunner

from service.cli.main import main
from service.config.load import load_settings, usual_file

NESTED = """\
app:
  timezone: "Europe/Paris"
platforms:
  enabled: true
  api_url: ""
  sources:
    - id: "weibo"
      name: "微博"
    - id: "wallstreetcn-hot"
      name: "华尔街见闻"
    - id: "wallstreetcn-quick"
    - id: "bilibili-hot-search"
    - id: "ifeng"
      name: "凤凰网"
    - id: "weibo"
rss:
  enabled: true
  freshness_filter:
    enabled: true
    max_age_days: 2
  feeds:
    - id: "weibo"
      name: "A \\"blog\\"\\n[store]"
      url: "https://blog.example/feed?a=1&b=2"
    - id: 2049
      url: "https://slow.example/feed"
      max_age_days: 0
    - id: "off"
      url: "https://off.example/feed"
      enabled: false
    - id: "local"
      url: "ftp://me:hunter2@files.example/feed"
notification:
  channels:
    email:
      password: "hunter2"
advanced:
  debug: false
"""
FLAT = 'crawler:\n  use_proxy: false\nplatforms:\n  - id: "toutiao"\n  - id: "cls-hot"\n'


@pytest.fixture
def bring(tmp_path):
    def run(config, keywords=None):
        folder = tmp_path / "TrendRadar" / "config"
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in (("config.yaml", config), ("frequency_words.txt", keywords)):
            if text is not None:
                (folder / name).write_bytes(text.encode() if isinstance(text, str) else text)
        arguments = ["init", "--no-checks", "--from-trendradar", folder.parent]
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert "hunter2" not in result.output
        return result

    return run


def written():
    return load_settings(usual_file(), {})


@pytest.mark.parametrize(
    "config",
    [
        NESTED,
        "\ufeff" + NESTED.replace("\n", " \r\n"),
        NESTED.replace('- id: "weibo"\n ', '- ID: " weibo "\n ').replace("rss:", "RSS:"),
        NESTED.encode("utf-16"),
    ],
    ids=["clean", "windows", "case-and-spaces", "utf-16"],
)
def test_platforms_feeds_and_keywords_come_over_and_the_rest_is_listed(bring, config):
    said = bring(config, "\ufeff芯片\r\n!广告\r\n").stdout
    settings = written()
    assert [(s.name, s.kind, s.board, s.label, s.max_age_hours) for s in settings.sources] == [
        ("weibo", "weibo", "", "", None),
        ("wallstreetcn-hot", "wallstreetcn", "hot", "华尔街见闻", None),
        ("wallstreetcn", "wallstreetcn", "", "", None),
        ("bilibili", "bilibili", "", "", None),
        ("weibo 2", "feed", "", 'A "blog" [store]', 48),
        ("2049", "feed", "", "", None),
    ]
    assert settings.timezone == "Europe/Paris"
    judge = settings.channels[0].keywords.judge
    assert (judge(["芯片上市"]).group, judge(["芯片广告"]).excluded) == ("芯片", "广告")
    left = [line[4:].partition(":")[0] for line in said.splitlines() if line.startswith("  - ")]
    assert left == [
        *("platform ifeng", "platform weibo", "feed off", "feed local"),
        *("notification", "its other sections"),
    ]


def test_the_older_flat_layout(bring):
    assert "frequency_words.txt: cannot be read" in bring(FLAT).stdout
    assert [(s.kind, s.board) for s in written().sources] == [("toutiao", ""), ("cls", "hot")]


def test_the_users_own_newsnow_serves_the_other_platforms(bring):
    bring(NESTED.replace('api_url: ""', "api_url: https://now.example/api/s"))
    assert written().aggregators[0].url == "https://now.example"
    assert "newsnow://ifeng" in [source.url for source in written().sources]


def test_keywords_that_the_ai_filter_replaces_stay_behind(bring):
    assert "`interests`" in bring(FLAT + "filter: {method: AI}", "芯片").stdout
    assert written().channels[0].keyword_file == ""


@pytest.mark.parametrize("stray", ["@五", "/大米(/", "!", "＋", "/大米", "/a{9999999}/"])
def test_a_stray_keyword_line_is_named_and_the_rest_are_kept(bring, stray):
    said = bring(FLAT, f"\ufeff港口\r\n\r\n大米\r\n{stray}\r\n\r\n@3\r\n\r\n码头 渔船").stdout
    assert re.findall(r"line (\d)", said) == ["8", "4", "6"]
    judge = written().channels[0].keywords.judge
    assert [judge([title]).group for title in ("港口", "大米", "小麦")] == ["港口", "大米", ""]


def test_a_keyword_file_that_cannot_be_read_stops_the_import(bring):
    result = bring(FLAT, "港口".encode("gbk"))
    assert (result.exit_code, usual_file().exists()) == (2, False)
    assert "frequency_words.txt: not UTF-8" in result.stderr


def test_an_existing_keyword_file_is_kept(bring):
    mine = usual_file().with_name("config.keywords.txt")
    mine.parent.mkdir(parents=True)
    mine.write_text("mine")
    assert bring(FLAT, "芯片").exit_code == 2
    assert (mine.read_text(), usual_file().exists()) == ("mine", False)


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        (None, "has no config/config.yaml"),
        ("", "not TrendRadar's"),
        ('a: 1\npassword: "hunter2" x: y', "near line 2"),
        ("platforms: hunter2", "platforms: it should have keys"),
        ("rss: {enabled: hunter2}", "rss.enabled"),
        (NESTED.encode("gbk"), "save it as UTF-8"),
    ],
    ids=["missing", "empty", "syntax", "shape", "value", "gbk"],
)
def test_a_file_that_cannot_be_read_names_the_cause(bring, config, cause):
    result = bring(config)
    assert (result.exit_code, usual_file().exists()) == (2, False)
    assert cause in result.stderr
