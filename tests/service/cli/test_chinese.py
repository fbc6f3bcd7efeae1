"""Runs what explains on many faults, in the default language, and looks for English."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner

from service.cli.main import main
from tests.world.chinese import english_in
from tests.world.inquiries import InquiredTelegram
from tests.world.programs import free_port
from tests.world.server import Answer
from tests.world.telegram import OPERATOR, TOKEN

METRO, REWORDED = "青岚市地铁5号线今天开通", "青岚市地铁五号线今天正式开通"
FORMATS = Path(__file__).parents[1] / "store" / "formats"
TRENDRADAR = """
app: {timezone: Mars/Base}
platforms: [{id: weibo}, {id: weibo}, {id: nowhere}, {name: 无名}, {id: zhihu, enabled: false}]
rss: {feeds: [{id: blog}, {id: ftp, url: "ftp://blog.example"}]}
report: {mode: daily, max_news_per_keyword: 3}
notification:
  push_window: {enabled: true}
  channels:
    feishu: {webhook_url: "https://flow.example/trigger-webhook/1"}
    email: {from: me@example.com}
    generic_webhook: {webhook_url: "https://hook.example"}
schedule: {enabled: true}
storage: {backend: local}
display: {regions: 1}
"""


def hotbrief(*arguments, typed=None, **environ):
    arguments = list(map(str, arguments))
    return CliRunner().invoke(main, arguments, typed, environ, catch_exceptions=False)


@pytest.fixture
def telegram():
    with InquiredTelegram() as server:
        yield server


@pytest.fixture
def refusal(tmp_path):
    def refuse(text, **environ):
        file = tmp_path / "config.toml"
        file.write_bytes(text.encode() if isinstance(text, str) else text)
        done = hotbrief("--config", file, "config", **environ)
        assert done.exit_code == 2
        return done.stderr

    return refuse


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("langauge = 'zh'", "langauge：没有这个设置项；是不是想写 `language`？"),
        ("language = 'fr'", "language：只能是 'zh' 或 'en'"),
        ("timezone = “Asia/Shanghai”", "（第 1 行第 12 列）；请切换到英文输入法"),
        ("timezone = 'Beijing'", "不是时区"),
        ('timezone = "Asia', "在文件末尾"),
        ("timezone = 'Asia\n", "缺少"),
        ("timezone", "缺少 ="),
        ("[server\n", "缺少 ]"),
        ("[server]\n[server]", "重复声明"),
        ("pass_seconds = 1\npass_seconds = 2", "两次"),
        ("pass_seconds = 1 2", "多余"),
        ("sources = [1 2]", "列表缺少"),
        ('timeline.folder = "C:\\data"', "请改用单引号"),
        ('timeline.folder = "C:\\news"', "控制字符"),
        ("timezone = '北京'".encode("gbk"), "另存为 UTF-8"),
        ("pass_seconds = 0", "pass_seconds：必须大于 0"),
        ("pass_seconds = '快'", "请填数字"),
        ("pass_seconds = inf", "有限"),
        ("server.port = 1.5", "整数"),
        ("server.port = 70000", "不能大于 65535"),
        ("server = 1", "server：这里应是表"),
        ("server.host = []", "请填文本"),
        ("feeds.public = '是'", "true 或 false"),
        ("[sources]", "双层方括号"),
        ("store.url = 'mysql://a'", "请写成"),
        ("[[models]]", "必填"),
        ("[[sources]]\nkind = 'qqqq'", "可选的有：weibo、"),
        ("[[sources]]\nkind = 'feed'\nurl = 'blog'", "http:// 或 https://"),
        ("[[sources]]\nkind = 'own'\nmodule = 'json'", "json 里必须有 SCRAPER"),
        ("[[channels]]\nchat = '@news'", '请加上 kind = "telegram"'),
        ("[[channels]]\nkind = 'telegram'\nchat = '@news'", "telegram.token：要发到"),
        ("[[channels]]\nsources = 'weibe'", "channels[0].sources：没有名为 `weibe` 的来源"),
        ("[[channels]]\n[[channels]]", "有 2 个都叫"),
        ("[[channels]]\nquiet_hours = '夜里'", "时刻"),
        ("[[channels]]\ninclude = ['/(地铁/']", "不是有效的正则（缺少右括号）"),
        ("[[channels]]\ninclude = ['/地{30000}/']", "20,000"),
        ("[[channels]]\nkeyword_file = 'gone.txt'", "无法读取：文件或目录不存在"),
        ("[[channels]]\nkeyword_file = 'words.txt'", "第 2 行：@多不是有效的限额"),
        ("[[digests]]\nsections = ['']", "不能为空"),
        ("lexicon.gossip = ['八卦']", "不是分类"),
    ],
)
def test_a_fault_in_the_configuration(refusal, tmp_path, text, said):
    (tmp_path / "words.txt").write_text("地铁\n@多", "utf-8")
    told = refusal(text)
    assert told.startswith("错误：")
    assert said in told
    assert english_in(told) == []


@pytest.mark.parametrize(
    ("text", "environ", "start"),
    [
        ("\ufefflanguage = “EN”", {}, "Error: "),
        ("# language = 'en'\n[[channels]]\nlanguage = 'en'\n=", {}, "错误："),
        ("=", {"HOTBRIEF_LANGUAGE": "en"}, "Error: "),
        ("language = 'en'\n=", {"HOTBRIEF_LANGUAGE": "zh"}, "错误："),
    ],
)
def test_the_language_of_a_file_that_cannot_be_parsed(refusal, text, environ, start):
    assert refusal(text, **environ).startswith(start)


def test_doctor(world, in_chinese):
    nowhere = f"http://127.0.0.1:{free_port()}"
    world.hot_list(METRO)
    world.source("wall", "weibo", "<title>Sina Visitor System</title>")
    world.source("gone", "feed", Answer(status=404))
    world.settings["sources"].append({"name": "down", "kind": "feed", "url": nowhere})
    world.settings["search"][0]["url"] = nowhere
    world.settings |= {"alerts": {"url": nowhere}, "pass_seconds": 200, "server": {}}
    world.settings["digests"] = [{"folder": str(world.folder / "a" / "b"), "interests": "地铁"}]
    world.channel |= {"include": ["青岚，地铁"], "topic": 5}
    world.telegram.faults = [
        Answer({"ok": False, "error_code": 401, "description": "拒绝"}, 401)
    ] * 9
    told = world.cli("doctor").stdout
    assert english_in(told) == []
    assert "正常     来源 weibo：读到 1 条" in told
    assert "失败     来源 wall：被拦截（微博要求登录）\n         建议：如果网站要求登录" in told
    assert "只会作为一个整体匹配\n         建议：请给每个词单独加引号" in told
    checks = json.loads(world.cli("doctor", "--json").stdout)["checks"]
    assert {"subject": "source weibo", "detail": "1 item"}.items() <= next(
        check for check in checks if "weibo" in check["subject"]
    ).items()


def test_why(world, in_chinese):
    world.hot_list("澄川县发生4.8级地震", METRO, "北麓机场扩建获批", "某明星官宣恋情")
    world.channel |= {"exclude": ["机场"], "categories": ["society", "safety", "policy"]}
    world.run()
    world.channel["min_score"] = 5
    world.hot_list(REWORDED, name="other")
    world.hot_list("西塘水库开闸泄洪", METRO)
    world.run()
    told = "".join(world.cli("why", word).stdout for word in ("地铁", "机场", "明星", "水库"))
    assert english_in(told) == []
    assert f"合并原因：与“{METRO}”相似" in told
    assert (
        "热度还不够（min_score）\n    → 想多收到一些，请调低该频道的 `min_score`\n      得分 "
        in told
    )
    assert "标题含有排除词 `机场`" in told
    assert "最近 14 天没有匹配的记录" in world.cli("why", "从未出现").stderr
    [decision] = json.loads(world.cli("why", "机场", "--json").stdout)
    assert decision["reason"].startswith("a title has")


def test_alerts_are_chinese_and_their_log_is_not(world, in_chinese, caplog):
    world.settings["alerts"] |= {"after_failures": 1, "source_down_hours": 0, "degraded_hours": 0}
    world.settings["search"][0]["url"] = f"http://127.0.0.1:{free_port()}"
    world.models.fault = Answer({"error": "没有额度"}, 401)
    world.hot_list(METRO, name="good")
    world.source("weibo", "weibo", "<title>Sina Visitor System</title>")
    world.source("gone", "feed", Answer(status=404))
    world.run()
    world.hot_list(METRO)
    world.run(hours_later=1)
    alerts = [post.text for post in world.telegram.posts_in(OPERATOR)]
    assert english_in("\n".join(alerts)) == []
    assert "来源 weibo：被拦截（微博要求登录）" in alerts[0]
    assert "请设置该来源的 `cookie`" in alerts[0]
    assert "✅ hotbrief：以下项目已恢复\n来源 weibo" in alerts
    assert "出现故障: " in caplog.text
    assert "来源" not in caplog.text


def test_init_asks_and_writes_in_chinese(tmp_path, telegram, monkeypatch):
    monkeypatch.setattr("service.cli.init._has_terminal", lambda: True)
    monkeypatch.setattr("service.doctor.finding.container_fix", lambda dialled: "")
    file, nowhere = tmp_path / "config.toml", f"http://127.0.0.1:{free_port()}"
    flags = ("--telegram-url", telegram.url, "--ollama-url", nowhere)
    typed = "\n".join(("token", "", TOKEN, "", "频道", "@news", "", "9", "1", ""))
    done = hotbrief("--config", file, "init", *flags, typed=typed)
    assert done.exit_code == 0
    hint, *lines = done.output.partition("接下来")[0].splitlines()
    assert "--language en" in hint
    assert english_in("\n".join(lines)) == []
    assert "请原样粘贴 @BotFather 给的令牌" in done.output
    assert "请检查 --ollama-url，并确认 Ollama 已启动" in done.output
    assert "如果用青龙" in done.output
    assert english_in(file.read_text("utf-8")) == []


def test_init_from_trendradar(tmp_path):
    (tmp_path / "config.yaml").write_text(TRENDRADAR, "utf-8")
    (tmp_path / "frequency_words.txt").write_text("地铁，机场\n@2\n\n/(坏/", "utf-8")
    done = hotbrief("init", "--no-checks", "--from-trendradar", tmp_path)
    report = done.output.partition("接下来")[0]
    assert english_in(report) == []
    assert "平台 weibo：重复出现" in report
    assert "免打扰时段 `quiet_hours`：22:00-08:00" in report


def test_why_names_the_post_that_an_event_is_too_like(world, in_chinese):
    posted, alike = "星槎三号卫星发射成功", "星槎三号总师谈研制历程"
    world.channel["min_score"] = 0.9
    world.hot_list(posted)
    world.run()
    world.hot_list(alike, posted)
    world.run(hours_later=1)
    assert f"和之前发过的“{posted}”太像" in world.cli("why", "总师").stdout


@pytest.mark.parametrize(
    ("dump", "said"), [("1.sql", "score 1.00 = (weibo #1"), ("2.sql", "\n    见于 weibo #1；")]
)
def test_why_shows_what_earlier_releases_stored(world, in_chinese, dump, said):
    with closing(sqlite3.connect(world.folder / "store.db")) as database:
        database.executescript((FORMATS / dump).read_text("utf-8"))
    assert said in world.cli("why", "澄川").stdout
