"""The commented configuration. Values go through the TOML writer, and never into a comment."""

from collections.abc import Iterator
from typing import Any

import tomli_w

from channels.group_bots import BOTS
from service.common.reasons import phrase
from service.config.channels import ChannelSettings
from service.config.settings import Settings
from service.setup.answers import KEYED_ENGINES
from service.setup.talk import spoken
from service.setup.trendradar import Imported

_PROXY = "http://127.0.0.1:7890"


def config_text(settings: Settings, token: str, imported: Imported, keyword_file: str) -> str:
    blocks = (
        _general(settings, token),
        _telegram(settings),
        _channels(settings, imported, keyword_file),
        _alerts(settings, imported),
        _search(settings),
        _briefs(settings),
        _sources(settings, imported),
    )
    return "\n".join(line for block in blocks for line in block) + "\n"


def _general(settings: Settings, token: str) -> Iterator[str]:
    yield _comment("This file holds secrets. docs/configuration.md describes every key.")
    yield _comment("After a change, run `hotbrief doctor`. `hotbrief serve` takes it up by itself.")
    yield ""
    yield _set(timezone=settings.timezone)
    yield _comment(
        'of posts and of what you are told: "zh" or "en"', _set(language=settings.language)
    )
    yield "\n[server]"
    yield _comment(
        '"0.0.0.0" lets other machines and containers call', _set(host=settings.server.host)
    )
    yield _set(port=settings.server.port)
    yield _comment("cron or Qinglong sends it", _set(token=token))


def _telegram(settings: Settings) -> Iterator[str]:
    telegram = settings.telegram
    yield "\n[telegram]"
    yield _offer("token", telegram.token.get_secret_value(), "123456:your-bot-token")
    yield _set(api_url=telegram.api_url)
    yield _offer("proxy", telegram.proxy, _PROXY)


def _channels(settings: Settings, imported: Imported, keyword_file: str) -> Iterator[str]:
    is_needed = bool(keyword_file or imported.quiet_hours)
    chosen = [c for c in settings.channels if c.kind != "terminal" or not imported.channels]
    places = {place for c in chosen for place in (c.chat, c.url.get_secret_value()) if place}
    headings = [list(_destination(channel, is_needed)) for channel in chosen] + [
        ["\n[[channels]]\n" + _set(**entry)]
        for entry in imported.channels
        if entry.get("chat", entry.get("url")) not in places
    ]
    for heading in headings:
        yield from heading
        if imported.has_words:
            yield _comment("beside this file", _set(watch_file=keyword_file))
            yield _comment("remove it to get briefs of the main news too", _set(watch_only=True))
        elif keyword_file:
            yield _comment("beside this file", _set(keyword_file=keyword_file))
        yield _comment("by default, entertainment and sports are left out", '# categories = "all"')
        yield "# max_per_day = 40"
        yield _offer("quiet_hours", imported.quiet_hours, "23:00-07:00")


def _destination(channel: ChannelSettings, is_needed: bool) -> Iterator[str]:
    if channel.chat:
        yield "\n[[channels]]\n" + _set(name=channel.name, kind="telegram", chat=channel.chat)
        yield _comment("shows the article's picture", "# link_preview = true")
    elif channel.kind in BOTS:
        url = channel.url.get_secret_value()
        yield "\n[[channels]]\n" + _set(name=channel.name, kind=channel.kind, url=url)
        if BOTS[channel.kind].can_sign:
            yield _offer("secret", channel.secret.get_secret_value(), "the-signing-secret")
    elif is_needed:
        yield "\n" + _comment(
            'To post, rename it "main", and set kind = "telegram" and chat = "@my_channel".'
        )
        yield "[[channels]]\n" + _set(name="trial", kind="terminal")
    else:
        yield "\n" + _comment("With no channel, posts go to the terminal.")
        yield '# [[channels]]\n# kind = "telegram"\n# chat = "@my_channel"'


def _alerts(settings: Settings, imported: Imported) -> Iterator[str]:
    yield "\n" + _comment("Who hears of a fault: your own numeric id. Start the bot first.")
    yield "[alerts]"
    yield _offer("chat", settings.alerts.chat, "123456")
    kinds = [c.kind for c in settings.channels] + [entry["kind"] for entry in imported.channels]
    if BOTS.keys() & kinds:
        yield _comment(
            "Or a group bot, which may be the one above. Add its `secret` if it has one."
        )
        yield '# url = "https://the-address-of-the-bot"'


def _search(settings: Settings) -> Iterator[str]:
    [search] = settings.search
    yield "\n" + _comment("Finds the evidence for each post. Several engines are tried in order.")
    yield "[[search]]"
    yield _set(kind=search.kind)
    if search.url:
        yield _set(url=search.url)
    if search.kind in KEYED_ENGINES:
        yield _set(api_key=search.api_key.get_secret_value())
    else:
        yield _offer("proxy", settings.telegram.proxy, _PROXY)
    for kind in (kind for kind in KEYED_ENGINES if kind != search.kind):
        template = "{engine} works in mainland China without a proxy."
        yield "\n" + _comment(template, engine=kind.title())
        yield f'# [[search]]\n# kind = "{kind}"\n# api_key = "your-key"'


def _briefs(settings: Settings) -> Iterator[str]:
    [model] = settings.models
    yield "\n" + _comment("Writes the briefs. With no model, posts quote their evidence.")
    if model.name:
        yield "[[models]]\n" + _set(kind="ollama", name=model.name, url=model.url)
        yield _comment(
            "keeps it loaded between passes, if there is memory to spare", '# keep_alive = "30m"'
        )
    else:
        yield '# [[models]]\n# kind = "ollama"\n# name = "qwen3:8b"\n# url = "http://127.0.0.1:11434"'


def _sources(settings: Settings, imported: Imported) -> Iterator[str]:
    if imported.newsnow_url:
        yield "\n" + _comment(
            "Asked when a list's direct routes fail, and for the lists that only it has."
        )
        yield "[[aggregators]]\n" + _set(kind="newsnow", url=imported.newsnow_url)
    yield "\n" + _comment(
        "Only the sources named here are read. docs/sources.md has the other kinds."
    )
    for entry in imported.sources or [{"kind": source.kind} for source in settings.sources]:
        yield f"[[sources]]\n{_set(**entry)}\n"
    yield '# [[sources]]\n# name = "blog"\n# kind = "feed"\n# url = "https://blog.example/feed.xml"'


def _set(**values: object) -> str:
    return tomli_w.dumps(values).rstrip("\n")


def _offer(key: str, value: str | None, example: str) -> str:
    return _set(**{key: value}) if value else f'# {key} = "{example}"'


def _comment(template: str, /, beside: str = "", **values: Any) -> str:
    return f"{beside}  # {spoken(phrase(template, **values))}".lstrip()
