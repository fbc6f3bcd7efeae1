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
    def run(config, keywords=None, *flags):
        folder = tmp_path / "TrendRadar" / "config"
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in (("config.yaml", config), ("frequency_words.txt", keywords)):
            if text is not None:
                (folder / name).write_bytes(text.encode() if isinstance(text, str) else text)
        arguments = [
            "init",
            "--language=en",
            "--no-checks",
            "--from-trendradar",
            folder.parent,
            *flags,
        ]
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
    judge = settings.channels[0].watches.judge
    assert (judge(["芯片上市"]).group, judge(["芯片广告"]).excluded) == ("芯片", "广告")
    left = [line[4:].partition(":")[0] for line in said.splitlines() if line.startswith("  - ")]
    assert left == [
        *("platform ifeng", "platform weibo", "feed off", "feed local"),
        *("destination email", "its other sections"),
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
    judge = written().channels[0].watches.judge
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


FEISHU = "https://open.feishu.cn/open-apis/bot/v2/hook/hunter2"
WECOM = "https://qyapi.weixin.qq.com/cgi-bin/webhook/send?key=hunter2"
DINGTALK = "https://oapi.dingtalk.com/robot/send?access_token=hunter2"
OLDER_PUSH = f"""\
report: {{mode: daily, max_news_per_keyword: 5}}
notification:
  push_window:
    enabled: true
    time_range:
      start: 08:30
      end: 22:00
  webhooks:
    feishu_url: "{FEISHU}a; {FEISHU}b;{FEISHU}a;"
    wework_url: {WECOM}
    dingtalk_url: {DINGTALK}
    telegram_bot_token: "1:hunter2;2:hunter2"
    telegram_chat_id: "-1001;-1002"
    email_from: me@qq.com
    email_password: hunter2
    email_to: "a@example.com, b@example.com"
    email_smtp_port: ""
"""
NEWER_PUSH = f"""\
report: {{mode: daily, max_news_per_keyword: 5}}
notification:
  push_window: {{enabled: true, start: "08:30", end: "22:00"}}
  channels:
    feishu: {{webhook_url: "{FEISHU}a;{FEISHU}b"}}
    wework: {{webhook_url: "{WECOM}"}}
    dingtalk: {{webhook_url: "{DINGTALK}"}}
    telegram: {{bot_token: "1:hunter2;2:hunter2", chat_id: "-1001;-1002"}}
    email: {{from: me@qq.com, password: hunter2, to: "a@example.com,b@example.com"}}
"""
DOCKER_PUSH = f"""\ufeff\
REPORT_MODE=daily
MAX_NEWS_PER_KEYWORD=5
PUSH_WINDOW_ENABLED=true
PUSH_WINDOW_START=08:30 # after breakfast
PUSH_WINDOW_END=22:00
# BARK_URL=https://bark.example/key
SLACK_WEBHOOK_URL= # none yet
FEISHU_WEBHOOK_URL="{FEISHU}a;{FEISHU}b"
WEWORK_WEBHOOK_URL='{WECOM}'
export DINGTALK_WEBHOOK_URL = {DINGTALK}
TELEGRAM_BOT_TOKEN=1:hunter2;2:hunter2
TELEGRAM_CHAT_ID=-1001;-1002
EMAIL_FROM=me@qq.com
EMAIL_PASSWORD=hunter2
EMAIL_TO=a@example.com,b@example.com
EMAIL_SMTP_SERVER=
""".replace("\n", "\r\n")


def places():
    return [c.chat or c.url.get_secret_value() or c.host for c in written().channels]


@pytest.mark.parametrize(
    ("push", "variables"),
    [(OLDER_PUSH, ""), (NEWER_PUSH, ""), ("report: {mode: incremental}", DOCKER_PUSH)],
    ids=["older", "newer", "docker"],
)
def test_every_destination_watches_the_words(bring, tmp_path, push, variables):
    (docker := tmp_path / "TrendRadar" / "docker").mkdir(parents=True)
    (docker / ".env").write_bytes(variables.encode())
    said = bring(FLAT + push, "芯片\n@2").stdout
    bots = [FEISHU + "a", FEISHU + "b", DINGTALK, WECOM]
    assert places() == ["-1001", "-1002", *bots, "smtp.qq.com"]
    settings = written()
    assert settings.telegram.token.get_secret_value() == "1:hunter2"
    assert {(c.watch_only, c.quiet_hours, *c.watch_groups) for c in settings.channels} == {
        (True, "22:00-08:30", "芯片")
    }
    mail = settings.channels[-1]
    assert (mail.smtp_security, mail.to) == ("tls", ("a@example.com", "b@example.com"))
    for change in ("@N", "daily mode", "max_news_per_keyword", "remove `watch_only`", "one bot"):
        assert change in said
    assert "destination " not in said


def test_a_flags_destination_is_added_unless_it_is_one_of_them(bring):
    push = f"notification: {{webhooks: {{feishu_url: '{FEISHU}', wework_url: '{WECOM}'}}}}"
    flags = ("--group-url", WECOM, "--bot-token", "3:c", "--chat", "@mine")
    bring(FLAT + push, "芯片", *flags)
    assert places() == ["@mine", WECOM, FEISHU]
    assert all(channel.watch_only for channel in written().channels)


def test_other_services_go_through_apprise(bring):
    push = "{ntfy: {topic: 'a;b', token: ';tk_hunter2'}, bark: {url: 'https://bark.example/key'}}"
    assert "terminal" not in bring(f"{FLAT}notification: {{channels: {push}}}", "芯片").stdout
    assert places() == [
        "ntfys://ntfy.sh/a?mode=private",
        "ntfys://ntfy.sh/b?mode=private&auth=token&token=tk_hunter2",
        "barks://bark.example/key",
    ]


@pytest.mark.parametrize(
    ("push", "cause"),
    [
        (f"enabled: false, webhooks: {{feishu_url: '{FEISHU}'}}", "turned off"),
        ("webhooks: {feishu_url: 'https://f.example/flow/api/trigger-webhook/hunter2'}", "flow"),
        ("webhooks: {feishu_url: hunter2}", "destination feishu"),
        ("webhooks: {telegram_bot_token: hunter2, telegram_chat_id: 5}", "BotFather"),
        ("channels: {generic_webhook: {webhook_url: 'https://h.example/hunter2'}}", "JSON"),
        ("push_window: {enabled: true, start: noon}", "the push window"),
    ],
)
def test_what_cannot_work_here_is_named_and_the_words_are_still_watched(bring, push, cause):
    assert cause in bring(f"{FLAT}notification: {{{push}}}", "芯片").stdout
    assert [(c.kind, c.watch_only) for c in written().channels] == [("terminal", True)]


@pytest.mark.parametrize("keywords", ["", "# none yet\n", "[GLOBAL_FILTER]\n广告", "!广告"])
def test_with_no_words_to_watch_the_channels_get_briefs_and_the_user_is_told(bring, keywords):
    assert "For every title" in bring(FLAT + NEWER_PUSH, keywords).stdout
    for channel in written().channels:
        assert (channel.watch_only, channel.watches.groups) == (False, ())
        assert bool(channel.keywords.judge(["芯片广告"]).excluded) == ("广告" in keywords)
