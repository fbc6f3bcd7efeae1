import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from service.cli.main import main


@pytest.fixture
def show(tmp_path):
    def run(text, *options, **environ):
        file = tmp_path / "config.toml"
        file.write_text(text, encoding="utf-8")
        return CliRunner().invoke(main, ["--config", file, "config", *options], env=environ)

    return run


def by_key(result):
    return {s["key"]: (s["value"], s["origin"]) for s in json.loads(result.stdout)["settings"]}


def test_each_setting_names_its_origin(show):
    settings = by_key(
        show(
            '\ufeffLanguage = " EN "\r\npass_seconds = 150\r\n[server]\r\nport = 1\r\n'
            '[[sources]]\r\nkind = "weibo"\r\n[[channels]]\r\ninclude = ["a", "b"]\r\n',
            "--json",
            HOTBRIEF_SERVER__PORT="9000",
            HOTBRIEF_SOURCES__0__TOP="20",
            HOTBRIEF_CHANNELS__0__INCLUDE__1="c",
            HOTBRIEF_MODELS='[{"name": "m"}]',
            HOTBRIEF_MODELS__0__TIER="light",
            HOTBRIEF_SEARCH="[]",
        )
    )
    expected = {
        "language": ("en", "file"),
        "pass_seconds": (150, "file"),
        "timezone": ("Asia/Shanghai", "default"),
        "server.port": (9000, "HOTBRIEF_SERVER__PORT"),
        "server.host": ("127.0.0.1", "default"),
        "sources[0].kind": ("weibo", "file"),
        "sources[0].top": (20, "HOTBRIEF_SOURCES__0__TOP"),
        "channels[0].include": (["a", "c"], "HOTBRIEF_CHANNELS__0__INCLUDE__1"),
        "models[0].name": ("m", "HOTBRIEF_MODELS"),
        "models[0].tier": ("light", "HOTBRIEF_MODELS__0__TIER"),
        "models[0].kind": ("ollama", "default"),
        "search": ([], "HOTBRIEF_SEARCH"),
    }
    assert {key: settings[key] for key in expected} == expected


SECRETS = """
server.token = "q7"
store.url = "redis://:q7@127.0.0.1/0"
articles.allow_private = ["10.0.0.0/8"]
telegram = {token = "1:q7q7q7", proxy = "socks5://me:q7@proxy.example", api_url = "https://relay.example/1:q7q7q7"}
alerts.url = "https://hook.example/q7"
models = [{name = "m", extra_body = {max_tokens = 9, auth = {API_Key = "q7"}}}]
sources = [
    {name = "a", kind = "feed", url = "https://a.example/?page=2&access_token=q7", cookie = "q7"},
    {name = "b", kind = "feed", url = "https://b.example/private/q7q7q7aaaabbbbccccdddd.xml"},
]
"""


def test_secrets_are_masked_even_inside_addresses(show):
    text, as_json = show(SECRETS), show(SECRETS, "--json")
    assert "q7" not in text.output + as_json.output
    assert '"redis://:***@127.0.0.1/0"' in text.stdout
    values = {key: value for key, (value, _) in by_key(as_json).items()}
    assert values["sources[0].url"] == "https://a.example/?page=2&access_token=***"
    assert values["sources[1].url"] == "https://b.example/private/***.xml"
    assert (values["server.token"], values["feeds.key"]) == ("***", "")
    assert values["models[0].extra_body.max_tokens"] == 9
    assert values["articles.allow_private"] == ["10.0.0.0/8"]


def test_changed_leaves_out_the_defaults(show):
    lines = show('[[channels]]\nname = "[red]"\nmin_score = 0', "--changed").stdout.splitlines()
    assert [line.split() for line in lines[3:]] == [
        ["channels[0].name", "file", '"[red]"'],
        ["channels[0].min_score", "file", "0.0"],
    ]


def test_a_bad_file_exits_2(show):
    result = show("language = 'en'\nlangauge = 'en'")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "did you mean `language`?" in result.stderr


def test_the_command_line_loads_nothing_heavy_until_a_command_runs():
    script = "import sys, service.cli.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"pydantic", "httpx", "telegram", "yaml", "rich", "flask"} & set(loaded)
