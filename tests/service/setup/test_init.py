import re
import shlex
import stat
from pathlib import Path

import pytest
from click.testing import CliRunner

from service.cli.main import main
from service.config.load import load_settings, usual_file
from tests.world.models import MODEL
from tests.world.programs import free_port
from tests.world.search import KEYS, NO_CREDIT
from tests.world.telegram import CHANNEL, OPERATOR, TOKEN

DEPLOY = Path(__file__).parents[3] / "deploy"
FLAGS = ("--bot-token", TOKEN, "--chat", CHANNEL)


@pytest.fixture
def init(telegram, models, monkeypatch):
    """With `typed`, there is a terminal."""

    def run(*flags, typed=None, before=(), **environ):
        monkeypatch.setattr("service.cli.init._has_terminal", lambda: typed is not None)
        addresses = ["--telegram-url", telegram.url, "--ollama-url", models.url]
        lines = "".join(f"{line}\n" for line in typed or ())
        arguments = [*before, "init", "--language", "en", *addresses, *flags]
        result = CliRunner().invoke(main, arguments, lines, environ, catch_exceptions=False)
        assert not any(secret in result.output for secret in (TOKEN, *KEYS.values()))
        return result

    return run


def written():
    return load_settings(usual_file(), {})


def test_flags_alone_write_a_private_file_that_loads(init, telegram, models):
    options = f"--alert-chat {OPERATOR} --model {MODEL} --language EN --timezone europe/paris"
    assert init(*FLAGS, *options.split()).exit_code == 0
    settings = written()
    assert stat.S_IMODE(usual_file().stat().st_mode) == 0o600
    assert (settings.language, settings.timezone) == ("en", "Europe/Paris")
    assert settings.telegram.token.get_secret_value() == TOKEN
    assert (settings.channels[0].chat, settings.alerts.chat) == (CHANNEL, OPERATOR)
    assert (settings.models[0].name, settings.models[0].url) == (MODEL, models.url)
    assert len(settings.sources) == 8
    assert len(settings.server.token) == 48
    assert telegram.methods == {"getMe", "getChat", "getChatMember"}


def test_the_printed_triggers_are_the_shipped_ones(init):
    printed = init(*FLAGS).stdout.splitlines()
    token = written().server.token.get_secret_value()
    crontab, readme = (
        (DEPLOY / name).read_text("utf-8").replace("the-value-of-server.token", token)
        for name in ("crontab", "qinglong/README.md")
    )
    task, script = re.findall(r"(?m)^task .+", readme)
    shipped = [line for line in crontab.splitlines() if not line.startswith("#")] + [task]
    assert [line for line in printed if line in shipped] == shipped
    assert len(shipped) == 4
    assert [line for line in printed if line.startswith("task ")] == [task]
    assert any(script in line for line in printed)


def test_the_guide_finds_chats_and_models_and_asks_again_after_a_fault(init, telegram):
    telegram.chats[CHANNEL]["title"] = "News\x1b[2J\nroom"
    typed = ["nonsense", "", "1:wrong", "", f" {TOKEN} ", "", "", "@absent", "1", "2", "big", "2"]
    result = init(typed=typed)
    settings = written()
    assert (settings.channels[0].chat, settings.alerts.chat) == (CHANNEL, OPERATOR)
    assert settings.models[0].name == f"{MODEL}:latest"
    for said in ("as @BotFather gave it", "refuses the bot token", "chat not found", "pull big"):
        assert said in result.stdout
    assert "  1. @news channel: News[2J room\n  2. 777 private: Lin\n" in result.stdout
    assert all(call.form == {} for call in telegram.calls if call.path.endswith("getUpdates"))


def test_chats_can_be_typed_when_telegram_will_not_list_them(init, telegram):
    telegram.has_webhook = True
    result = init("--bot-token", TOKEN, typed=["https://t.me/news", "", ""])
    assert "another program" in result.stdout
    assert (written().channels[0].chat, written().alerts.chat) == (CHANNEL, None)
    assert written().models == ()


def test_with_no_terminal_and_no_chat_it_lists_the_chats(init):
    result = init(HOTBRIEF_TELEGRAM__TOKEN=TOKEN)
    assert (result.exit_code, usual_file().exists()) == (2, False)
    assert "@news" in result.stdout
    assert "--chat" in result.stderr


def test_with_no_flags_it_writes_a_trial_and_lists_the_models(init, telegram):
    assert "small:1b" in init().stdout
    assert "channels" not in written().model_fields_set
    assert telegram.calls == []


def test_ollama_may_be_down_unless_a_model_is_named(init, monkeypatch):
    monkeypatch.setenv("container", "docker")
    down = ("--ollama-url", f"http://localhost:{free_port()}")
    result = init(*down, "--model", MODEL)
    assert result.exit_code == 1
    assert "localhost is the container itself" in result.stderr
    assert init(*down).exit_code == 0


@pytest.mark.parametrize(
    ("flags", "status", "fix"),
    [
        (("--bot-token", "1:wrong"), 1, "--bot-token"),
        (("--chat", "@absent"), 1, "add the bot"),
        (("--alert-chat", "5"), 1, "chat not found"),
        (("--model", "absent"), 1, "ollama pull absent"),
        (("--bot-token", ""), 2, "--bot-token"),
        (("--chat", 'x"\n[store]'), 2, "@channel_name"),
        (("--proxy", "me:secret@proxy"), 2, "socks5://"),
        (("--timezone", "Mars"), 2, "not a time zone"),
        (("--port", "70000"), 2, "server.port"),
        (("--search", "bocha"), 2, "Bocha key"),
        (("--search", "bing"), 2, "zhipu"),
        (("--search-key", "secret"), 2, "--search bocha"),
    ],
)
def test_a_fault_names_its_fix_and_writes_nothing(init, flags, status, fix):
    result = init(*FLAGS, *flags)
    assert (result.exit_code, usual_file().exists()) == (status, False)
    assert fix in result.stderr
    assert "secret" not in result.output


def test_the_proxy_covers_telegram_and_search_but_not_ollama(init, telegram):
    behind = f"http://127.0.0.1:{free_port()}"
    result = init(*FLAGS, "--model", MODEL, "--proxy", telegram.url, "--telegram-url", behind)
    assert result.exit_code == 0
    settings = written()
    assert settings.telegram.proxy == settings.search[0].proxy == telegram.url
    assert (settings.models[0].proxy, settings.fetch.proxy) == (None, None)


def test_no_checks_calls_nothing_and_odd_text_stays_text(init, telegram, models, tmp_path):
    file, model = tmp_path / "it's $(new)" / "a b.toml", 'x" # \\ 模型'
    result = init(*FLAGS, "--no-checks", "--model", model, "--port", "9", HOTBRIEF_CONFIG=str(file))
    assert load_settings(file, {}).models[0].name == model
    assert telegram.calls == models.calls == []
    [command] = [line for line in result.stdout.splitlines() if line.endswith(" serve")]
    assert shlex.split(command)[1:] == ["--config", str(file), "serve"]
    assert "HOTBRIEF_URL=http://127.0.0.1:9\n" in result.stdout


def test_a_variable_that_overrides_the_new_file_is_named(init):
    assert "file: HOTBRIEF_SERVER__TOKEN." in init(HOTBRIEF_SERVER__TOKEN="older").stdout


def test_it_never_overwrites(init, telegram, tmp_path):
    file, link = tmp_path / "mine.toml", tmp_path / "link.toml"
    file.write_text("mine")
    link.symlink_to(tmp_path / "elsewhere")
    for path in (file, link):
        result = init(*FLAGS, before=["--config", path])
        assert result.exit_code == 2
        assert "never overwritten" in result.stderr
    assert (file.read_text(), link.exists(), telegram.calls) == ("mine", False, [])
    assert "cannot be written" in init(before=["--config", file / "config.toml"]).stderr


def test_a_link_to_a_post_names_its_channel(init):
    assert init(*FLAGS, "--chat", "https://t.me/news/12").exit_code == 0
    assert written().channels[0].chat == CHANNEL


def test_a_proxy_given_as_a_flag_is_kept_without_a_bot(init):
    result = init("--proxy", "http://127.0.0.1:7890", "--no-checks", typed=["", "", ""])
    assert result.exit_code == 0
    assert written().search[0].proxy


@pytest.mark.parametrize("kind", ["bocha", "zhipu"])
def test_a_keyed_engine_is_asked_once_and_written_without_the_proxy(init, search, kind):
    flags = ("--search", kind, "--search-key", KEYS[kind], "--search-url", search.url)
    assert init(*flags, "--proxy", f"http://127.0.0.1:{free_port()}").exit_code == 0
    [engine] = written().search
    assert (engine.kind, engine.url, engine.proxy) == (kind, search.url, None)
    assert engine.api_key.get_secret_value() == KEYS[kind]
    assert len(search.calls) == 1


@pytest.mark.parametrize("kind", ["bocha", "zhipu"])
def test_a_refused_key_writes_nothing_unless_checks_are_off(init, search, kind):
    flags = ("--search", kind, "--search-url", search.url, "--search-key")
    assert "--search-key" in init(*flags, "wrong-key").stderr
    search.fault = NO_CREDIT[kind]
    assert (init(*flags, KEYS[kind]).exit_code, usual_file().exists()) == (1, False)
    search.calls.clear()
    assert (init(*flags, KEYS[kind], "--no-checks").exit_code, search.calls) == (0, [])


def test_duckduckgo_is_not_asked_and_the_others_are_offered_in_comments(init, search):
    assert init("--search", "duckduckgo", "--search-url", search.url).exit_code == 0
    assert ([engine.kind for engine in written().search], search.calls) == (["duckduckgo"], [])
    usual_file().write_text(
        re.sub(r"# (\[\[search]]\n)# (.+\n)# ", r"\1\2", usual_file().read_text("utf-8")), "utf-8"
    )
    assert [engine.kind for engine in written().search] == ["duckduckgo", "bocha", "zhipu"]


def test_the_engine_is_asked_for_last_and_again_after_a_fault(init, search):
    typed = ["", "", "bing", "2", "wrong-key", "Zhipu", KEYS["zhipu"]]
    result = init("--search-url", search.url, typed=typed)
    assert (result.exit_code, written().search[0].kind) == (0, "zhipu")
    assert "wrong-key" not in result.output


def test_an_engine_given_as_a_flag_leaves_only_its_key_to_ask(init, search):
    result = init("--search", "bocha", "--search-url", search.url, typed=["", "", KEYS["bocha"]])
    assert written().search[0].kind == "bocha"
    assert "Search engines" not in result.stdout


def test_the_engine_is_never_the_only_question(init):
    result = init(*FLAGS, "--alert-chat", OPERATOR, "--model", MODEL, typed=["2"])
    assert written().search[0].kind == "duckduckgo"
    assert "Search engines" not in result.stdout


def test_input_may_end_at_the_engine_question(init):
    assert "Search engines" in init(typed=["", ""]).stdout
    assert written().search[0].kind == "duckduckgo"


def test_an_engine_that_cannot_be_reached_names_its_own_flag(init, monkeypatch):
    monkeypatch.setattr("service.doctor.finding.container_fix", lambda dialled: "")
    down = f"http://127.0.0.1:{free_port()}"
    result = init("--search", "bocha", "--search-key", KEYS["bocha"], "--search-url", down)
    assert result.exit_code == 1
    assert "--search-url" in result.stderr


FEISHU = "/open-apis/bot/v2/hook/stand-in-group-token"
WECOM = "/cgi-bin/webhook/send?key=stand-in-group-token"


def test_a_group_bot_is_known_by_its_address_and_sent_nothing(init, sites):
    result = init("--group-url", f" {sites.url}{FEISHU} ", "--group-secret", "SECsigning")
    [channel] = written().channels
    assert (channel.name, channel.kind) == ("main", "feishu")
    assert channel.url.get_secret_value() == sites.url + FEISHU
    assert channel.secret.get_secret_value() == "SECsigning"
    assert [(call.method, call.path) for call in sites.calls] == [("OPTIONS", "/")]
    assert not re.search("group-token|SECsigning|terminal", result.output)


def test_a_group_bot_and_a_telegram_channel_are_both_written(init, sites):
    assert init(*FLAGS, "--group-url", sites.url + WECOM).exit_code == 0
    channels = [(channel.name, channel.kind) for channel in written().channels]
    assert channels == [("main", "telegram"), ("group", "wecom")]


def test_beside_a_group_bot_telegram_may_carry_only_alerts(init, sites):
    init("--bot-token", TOKEN, "--alert-chat", OPERATOR, "--group-url", sites.url + WECOM)
    assert ([c.kind for c in written().channels], written().alerts.chat) == (["wecom"], OPERATOR)


@pytest.mark.parametrize(
    ("path", "more", "kind", "secret"),
    [
        (FEISHU, ["SECsigning"], "feishu", "SECsigning"),
        (WECOM, [], "wecom", ""),
        ("/relay", ["slack", "3", ""], "dingtalk", ""),
    ],
)
def test_the_first_question_takes_a_group_bots_address(init, sites, path, more, kind, secret):
    down = f"http://127.0.0.1:{free_port()}{FEISHU}"
    result = init(typed=[down, "SECother", sites.url + path, *more, "", ""])
    [channel] = written().channels
    assert (channel.kind, channel.secret.get_secret_value()) == (kind, secret)
    assert "Feishu cannot be reached" in result.stdout
    assert not re.search("group-token|SEC", result.output)


@pytest.mark.parametrize(
    ("flags", "fix"),
    [
        (("--group-url", "https://relay.example/in"), "--group-kind"),
        (("--group-secret", "SECsigning"), "need --group-url"),
        (("--group-url", f"https://a.example{WECOM}", "--group-secret", "SEC1"), "no signing"),
        (("--group-url", f"https://a.example{WECOM}", "--group-kind", "feishu"), '"wecom"'),
    ],
)
def test_a_fault_in_the_group_flags_names_its_fix(init, flags, fix):
    result = init("--no-checks", *flags)
    assert (result.exit_code, usual_file().exists(), fix in result.stderr) == (2, False, True)
