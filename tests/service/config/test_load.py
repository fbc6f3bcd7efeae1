import json
from datetime import date

import pytest

from service.api.request import read_request
from service.config.doubts import doubts_about
from service.config.load import ConfigError, load_settings
from service.config.secrets import Redactor

CLEAN = """
timezone = "Europe/Berlin"
[telegram]
token = "1:abc"
[[sources]]
kind = "weibo"
[[channels]]
kind = "telegram"
chat = "@news"
categories = ["tech"]
"""


@pytest.fixture
def load(tmp_path):
    def load(text, **environ):
        file = tmp_path / "config.toml"
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_settings(file, environ)

    return load


def test_no_configuration_is_sqlite_and_the_terminal():
    settings = load_settings(None, {})
    assert (settings.store.url, settings.channels[0].kind) == ("", "terminal")


@pytest.mark.parametrize(
    "typed",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "  \r\n\r\n"),
        CLEAN.replace('= "', '= " '),
        CLEAN.replace("tech", "ｔｅｃｈ").replace('"telegram"', '"ｔｅｌｅｇｒａｍ"'),
        CLEAN.title().replace("Abc", "abc").replace("News", "news"),
    ],
)
def test_a_file_as_people_type_it_equals_a_clean_one(load, typed):
    assert load(typed) == load(CLEAN)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("langauge = 'en'", "langauge: unknown key; did you mean `language`?"),
        ("timezone = 'Beijing'", "timezone: `Beijing` is not a time zone"),
        ("pass_seconds = 0", "pass_seconds: it should be greater than 0"),
        ("pass_seconds = nan", "pass_seconds:"),
        ("[sources]\nkind = 'weibo'", "[[sources]]"),
        ("[[sources]]\nkind = 'wiebo'", "sources[0].kind: `wiebo` is not known; did you mean"),
        ("[[sources]]\nkind = 'feed'", "sources[0]: set `url`"),
        ("[[sources]]\nkind = 'feed'\nurl = 'file:///x'", "sources[0].url: write an address"),
        ("[[sources]]\nkind = 'rsshub'\nurl = 'rsshub://a'", "add an [[aggregators]] entry"),
        ("[[sources]]\nkind = 'cls'\nboard = 'hott'", "sources[0].board: cls has no board"),
        ("[[sources]]\nkind = 'cls'\nmark_read = true", "only a miniflux source takes it"),
        ("[[sources]]\nkind = 'cls'\nencoding = 'gbq'", "`gbq` is not an encoding"),
        ("[[sources]]\nkind = 'page'\nurl = 'http://a'", "set `selectors`"),
        ("[[sources]]\nkind = 'page'\nselectors.item = 'a['", "not a CSS selector"),
        ("[[sources]]\nkind = 'mine'\nmodule = 'gone.py'", "gone.py cannot be loaded"),
        ("[[sources]]\nkind = 'mine'\nmodule = 'json'", "json must set SCRAPER"),
        ("sources = [{kind = 'weibo'}, {kind = 'weibo'}]", "2 are named `weibo`"),
        ("[[channels]]\nkind = 'telegram'", "channels[0]: set `chat`"),
        ("[[channels]]\nchat = '@a'", 'add kind = "telegram"'),
        ("[[channels]]\nsources = ['weibi']", "did you mean `weibo`?"),
        ("[alerts]\nchat = 1", "telegram.token: set it"),
        ("[[models]]\nkind = 'openai'\nname = 'm'", "models[0]: set `url`"),
        ("[[search]]\nkind = 'tavily'", "search[0]: set `api_key`"),
        ("store.url = 'localhost:6379'", "store.url: write"),
        ("store.url = 'redis://127.0.0.1/one'", "store.url: write"),
        ("store.url = 'redis://127.0.0.1?db=x'", "store.url: write"),
        ("store.url = 'redis://127.0.0.1?colour=red'", "store.url: write"),
        ("language = 'en'\nLanguage = 'zh'", "language: it is set twice"),
        ("language = “en”", "not valid TOML"),
        ("# 配置".encode("gbk"), "save it as UTF-8"),
        pytest.param("#" * 2**21, "larger than 1 MB", id="huge"),
    ],
)
def test_a_mistake_is_named_with_its_fix(load, text, message):
    with pytest.raises(ConfigError) as error:
        load(text)
    assert message in str(error.value)


def test_a_missing_file_is_an_error(tmp_path):
    with pytest.raises(ConfigError, match=r"gone\.toml cannot be read"):
        load_settings(tmp_path / "gone.toml", {})


def test_a_mistyped_secret_is_not_echoed(load):
    with pytest.raises(ConfigError) as error:
        load("telegram.token = 'hunter2'\nstore.url = 'http://:hunter2@host'")
    assert "hunter2" not in str(error.value)


def test_the_environment_overrides_the_file_and_reaches_into_lists(load):
    settings = load(
        CLEAN,
        HOTBRIEF_TELEGRAM__TOKEN="2:xyz\n",
        HOTBRIEF_SOURCES__0__TOP="3",
        HOTBRIEF_CHANNELS__0__CATEGORIES="tech, world",
        HOTBRIEF_SEARCH="[]",
        HOTBRIEF_URL="belongs to the trigger",
    )
    assert settings.telegram.token.get_secret_value() == "2:xyz"
    assert (settings.sources[0].top, settings.search) == (3, ())
    assert settings.channels[0].categories == ("tech", "world")


def test_a_mistyped_variable_is_an_error(load):
    with pytest.raises(ConfigError, match="did you mean `token`"):
        load("", HOTBRIEF_SERVER__TOKNE="x")


def test_a_relative_store_lies_beside_the_file(load, tmp_path):
    assert load("store.url = 'sqlite:///a.db'").store.url == f"sqlite:///{tmp_path}/a.db"


def test_secrets_are_masked_wherever_they_were_written(load):
    settings = load("""
        store.url = "redis://:s3cret%21@[::1]:6379/0"
        fetch.proxy = "http://me:proxy-word@127.0.0.1:7890"
        [[sources]]
        kind = "feed"
        url = "https://blog.example/feed?access_token=feed-word&page=2"
        cookie = "a=first-cookie; b=second-cookie"
    """)
    masked = Redactor(settings)("s3cret! PROXY-WORD feed-word second-cookie page=2")
    assert masked == "*** *** *** *** page=2"


def test_a_variable_with_one_underscore_too_few_is_not_ignored(load):
    with pytest.raises(ConfigError, match="HOTBRIEF_STORE__URL"):
        load("", HOTBRIEF_STORE_URL="redis://127.0.0.1")


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ('[[channels]]\nquiet_hours = "late"', r"channels\[0\].quiet_hours"),
        ('[[channels]]\nexclude = ["/(/"]', r"channels\[0\].exclude"),
        ('[[channels]]\nkeyword_file = "gone.txt"', r"channels\[0\].keyword_file"),
        ("[[channels]]\ncategory_weights = {sport = 1}", "did you mean `sports`"),
        ('[lexicon]\ntech = ["a"]\nworld = ["a"]', "lexicon: "),
    ],
)
def test_a_wrong_selection_setting_is_named(load, text, named):
    with pytest.raises(ConfigError, match=named):
        load(text)


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        *(
            (f"华为{mark}小米{mark}", ("华为", "小米"))
            for mark in (",", "，", " 、", "；", ";", "\n")
        ),
        ('["华为"，"小米"]', ("华为", "小米")),
        ("【“华为”、‘小米’】", ("华为", "小米")),
        ("[华为, 小米]", ("华为", "小米")),
        ("【独家】", ("【独家】",)),
        ("【独家】，【快讯】", ("【独家】", "【快讯】")),
        ("/a{1,2}|甲，乙/i，/[,;]/, b", ("/a{1,2}|甲，乙/i", "/[,;]/", "b")),
        (
            "“你好，青禾”，《再见，松川》，Vision Pro",
            ("你好，青禾", "《再见，松川》", "Vision Pro"),
        ),
        ("O'Neil, d'Arc", ("O'Neil", "d'Arc")),
    ],
)
def test_a_list_typed_as_one_text(load, typed, words):
    assert load(f"[[channels]]\ninclude = '''{typed} '''").channels[0].include == words
    assert load("", HOTBRIEF_CHANNELS__0__INCLUDE=typed).channels[0].include == words


def test_every_list_takes_chinese_commas(load):
    settings = load("""
        lexicon.tech = "光刻胶、晶圆"
        channels = [{sources = "weibo，baidu", categories = "tech；world"}]
        digests = [{sections = "科技、财经"}]
    """)
    [channel], [digest] = settings.channels, settings.digests
    assert (channel.sources, channel.categories) == (("weibo", "baidu"), ("tech", "world"))
    assert [section.title for section in digest.sections] == ["科技", "财经"]
    assert settings.lexicon == {"tech": ("光刻胶", "晶圆")}


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (
            "[[channels]]\ninclude = ['华为，小米']",
            "channels[0].include: `华为，小米` matches only",
        ),
        ("[[digests]]\nexclude = '华为 小米'", "digests[0].exclude: `华为 小米` matches only"),
        ("[[channels]]\ninclude = ['！广告']", "only a keyword file takes +, !, @ and =>"),
        ("[[channels]]\nwatch = ['青禾 => 手机']", "only a keyword file takes +, !, @ and =>"),
        ("digests = [{sections = [{title = 'a', include = ['甲、乙']}]}]", "sections[0].include"),
        ("lexicon.tech = ['光刻胶；晶圆']", "lexicon.tech: "),
        (r'lexicon.tech = ["a\u0009b"]', "lexicon.tech: "),
        (r'channels = [{include = ["a\nb"]}]', "channels[0].include: "),
        ("channels = [{exclude = '彩票。抽奖'}]", "channels[0].exclude: `彩票。抽奖` matches only"),
    ],
)
def test_an_entry_that_looks_like_several_is_kept_and_named(load, text, named):
    [doubt] = doubts_about(load(text))
    assert named in str(doubt)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            r'channels = [{include = ["a", "/\bAI\b/"]}]',
            r"channels\[0\].include\[1\]: .*single quotes",
        ),
        (r'channels = [{exclude = "/\d+/"}]', "line 1, .*single quotes"),
        (r'channels = [{keyword_file = "\news.txt"}]', "keyword_file: .*single quotes"),
        (r'timeline.folder = "D:\timeline"', "timeline.folder: .*single quotes"),
        (r'timeline.folder = "C:\Users"', "line 1, .*single quotes"),
        (r'server.token = "hunter2\b"', "server.token: .*single quotes"),
        (r'store.url = "sqlite:///D:\news.db"', "store.url: .*single quotes"),
        (r'channels = [{include = "a\n/b,c\nd/"}]', "include: .*single quotes"),
        (r'channels = [{exclude = ["/a\u0009b/"]}]', r"exclude\[0\]: .*single quotes"),
        (r'prompts.tone = "a\fb"', "prompts.tone: "),
        ("\nlexicon.tech = ['hunter2'，'b']", "line 2, .*type `,` .* in place of `，`"),
        ("【server】", r"line 1, .*type `\[`"),
        ("server.token = “hunter2”", 'line 1, .*type `"`'),
        ("language =\u3000'en'", "line 1, .*type a plain one"),
        ("```toml\nlanguage = 'en'\n```", "line 1, .*delete the lines of ```"),
        ("language ＝ 'en'", "line 1, .*type `=`"),
    ],
)
def test_a_mark_that_toml_reads_otherwise_is_named(load, text, message):
    with pytest.raises(ConfigError, match=message) as error:
        load(text)
    assert "hunter2" not in str(error.value)


@pytest.mark.parametrize("value", [r'["/\bAI\b/"]', r'["/a\tb/"]', "/\bAI\b/"])
def test_an_escape_in_a_variable_is_named(load, value):
    with pytest.raises(ConfigError, match="HOTBRIEF_CHANNELS__0__INCLUDE: a backslash"):
        load("", HOTBRIEF_CHANNELS__0__INCLUDE=value)


def test_backslashes_and_line_breaks_that_are_meant_stay(load):
    [channel] = load(r"""
        [[channels]]
        include = ['/\bAI\b|\t/', "/a\\tb/", "\u6e2f	"]  # \b
        interests = "Ports\nRice"
    """).channels
    assert channel.include == (r"/\bAI\b|\t/", r"/a\tb/", "港")
    assert channel.interests == "Ports\nRice"


def test_escaped_white_space_ends_a_value_or_an_entry(load):
    settings = load(r"""
        sources = [{kind = "weibo", cookie = "\ta=b\r\n", url = "\nhttp://127.0.0.1/\n"}]
        channels = [{include = "华为\n小米\r\n/a,b/\n/c/i\n", exclude = ["/d/\n"]}]
        timeline.folder = "/days\n"
    """)
    [source], [channel] = settings.sources, settings.channels
    assert (source.cookie.get_secret_value(), source.url) == ("a=b", "http://127.0.0.1/")
    assert (channel.include, channel.exclude) == (("华为", "小米", "/a,b/", "/c/i"), ("/d/",))
    assert (settings.timeline.folder, doubts_about(settings)) == ("/days", [])


@pytest.mark.parametrize("name", ["科技、生活", "科技，生活", "a;b", "“科技”"])
def test_a_name_with_a_separator_stays_whole(load, name):
    settings = load(f"""
        sources = [{{kind = "weibo", name = "{name}"}}, {{kind = "baidu"}}]
        channels = [{{name = "{name}", sources = "{name}"}}]
        digests = [{{channels = "{name}", sources = "{name}, baidu"}}]
    """)
    [channel], [digest] = settings.channels, settings.digests
    assert channel.sources == digest.channels == (name,)
    assert digest.sources == (name, "baidu")
    trigger = json.dumps({"inputs": {"sources": name}}).encode()
    assert read_request(trigger, settings, date(2030, 3, 4))[0].sources == (name,)


def test_an_empty_keyword_file_is_named(load, tmp_path):
    (tmp_path / "words.txt").write_text("")
    [doubt] = doubts_about(load("channels = [{keyword_file = 'words.txt'}]"))
    assert "words.txt has no words" in str(doubt)
