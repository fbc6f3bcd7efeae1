"""Brings over a TrendRadar installation's platforms, feeds, keywords and destinations."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, count
from pathlib import Path
from typing import Any

from scrapers.fetcher import host_of
from scrapers.registry import SCRAPERS
from scrapers.text import one_line
from service.common.reasons import N_, Reason, Text, at_key, phrase, worded, words_of
from service.config.load import ConfigError, validated
from service.config.settings import Settings
from service.editorial.keyword_file import at_line, read_lines, read_text
from service.setup.trendradar_file import Source, TrendRadar, read_options, read_trendradar
from service.setup.trendradar_push import Options, destinations, is_on, quiet_hours

_NAME_LENGTH = 60
# TrendRadar's platform ids are newsnow's, which our own routes name.
_SITES = {kind: (kind, "") for kind, scraper in SCRAPERS.items() if scraper.routes} | {
    route.url.removeprefix("newsnow://"): (kind, route.board)
    for kind, scraper in SCRAPERS.items()
    for route in scraper.routes
    if route.url.startswith("newsnow://")
}
_FIXES = {
    "schedule": "cron or Qinglong starts each pass; see also `quiet_hours` and [[digests]]",
    "ai": "add a [[models]] entry",
    "storage": "its history stays there; see [store]",
    "crawler": "for a proxy, set `fetch.proxy`",
}
_READ_AS_OPTIONS = ("notification", "report")
_UNFOUND = N_("Its files name no destination that works here, and GitHub Secrets cannot be read.")
_WATCHING_TEMPLATES = (
    "Each title that has one of your words is sent once, in the pass that first sees it."
    " The first pass shows all that are listed now.",
    "For briefs of the day's main news as well, remove `watch_only` from a channel.",
)
_NOT_WATCHING_TEMPLATES = (
    "With no words to watch, you get briefs of the day's main news, and not every title.",
    "For every title, set watch = ['/./'] and watch_only = true in a channel, and rename any"
    " `keyword_file` to `watch_file`.",
)


@dataclass
class Imported:
    sources: list[dict[str, Any]] = field(default_factory=list)
    newsnow_url: str = ""
    timezone: str = ""
    keywords: bytes = b""
    """With each faulty line made a comment."""
    has_words: bool = False
    """The keywords have groups, so every channel watches them."""
    channels: list[dict[str, Any]] = field(default_factory=list)
    bot_token: str = field(default="", repr=False)
    quiet_hours: str = ""
    changes: list[Text] = field(default_factory=list)
    doubts: list[Text] = field(default_factory=list)
    left: list[Text] = field(default_factory=list)
    """What was not brought over, and why."""

    @property
    def chat(self) -> str:
        """The first in Telegram."""
        return next((str(entry["chat"]) for entry in self.channels if "chat" in entry), "")

    def report(self, settings: Settings) -> Iterator[str]:
        """`settings` are those that were written."""

        def tell(template: str, /, **values: Any) -> str:
            return worded(phrase(template, **values), settings.language)

        if names := tuple(entry["name"] for entry in self.sources):
            yield tell("Sources from TrendRadar: {names:, }.", names=names)
        else:
            yield tell("Sources from TrendRadar: none, so the default lists are read.")
        yield tell(
            "Keywords: copied beside the configuration." if self.keywords else "Keywords: none."
        )
        channels = tuple(f"{channel.name} ({channel.kind})" for channel in settings.channels)
        yield tell("Channels: {names:, }.", names=channels)
        if not self.channels:
            yield "  " + tell(_UNFOUND)
        yield from ("  " + tell("Check {doubt}", doubt=doubt) for doubt in self.doubts)
        yield tell("What changes for you:")
        habits = map(phrase, _WATCHING_TEMPLATES if self.has_words else _NOT_WATCHING_TEMPLATES)
        yield from (
            f"  * {worded(change, settings.language)}" for change in (*habits, *self.changes)
        )
        if self.left:
            yield tell("Not brought over:")
        yield from (f"  - {one_line(worded(line, settings.language), 300)}" for line in self.left)


def import_trendradar(folder: Path, bot_token: str = "") -> Imported:
    """From its checkout, or the config folder within. Raises `ConfigError`.

    A `bot_token` takes the place of its own.
    """
    candidates = (folder / "config" / "config.yaml", folder / "config.yaml")
    if not (file := next(filter(Path.is_file, candidates), None)):
        raise ConfigError(
            "{folder} has no config/config.yaml; name TrendRadar's own folder", folder=folder
        )
    config, imported = read_trendradar(file), Imported(bot_token=bot_token)
    if (zone := config.app.timezone) and _accepts(imported, "app.timezone", timezone=zone):
        imported.timezone = zone
    url = config.platforms.api_url.partition("?")[0].rstrip("/").removesuffix("/api/s")
    if url and _accepts(imported, "platforms.api_url", aggregators=_newsnow(url)):
        imported.newsnow_url = url
    for platform in config.platforms.sources:
        _add(imported, "platform", platform, config.platforms.enabled, _list(platform, imported))
    for feed in config.rss.feeds:
        _add(imported, "feed", feed, config.rss.enabled, _feed(feed, config))
    _add_keywords(imported, config, file.with_name("frequency_words.txt"))
    options = read_options(config, file.resolve().parent.parent / "docker" / ".env")
    _add_channels(imported, options)
    _add_habits(imported, options)
    others = [key for key in config.model_extra or () if key not in _READ_AS_OPTIONS]
    imported.left += [at_key(key, phrase(_FIXES[key])) for key in others if key in _FIXES]
    if rest := [key for key in others if key not in _FIXES]:
        imported.left.append(phrase("its other sections: {names:, }", names=tuple(rest)))
    return imported


def _list(platform: Source, imported: Imported) -> dict[str, Any] | Reason:
    """A `[[sources]]` entry, or why there is none."""
    if not (name := platform.id.lower()):
        return phrase("it has no id")
    if name in _SITES:
        kind, board = _SITES[name]
        if board in ("", SCRAPERS[kind].routes[0].board):
            return {"name": kind, "kind": kind}
        return {"name": name, "kind": kind, "board": board}
    if imported.newsnow_url:
        return {"name": name, "kind": "newsnow", "url": f"newsnow://{name}"}
    template = 'run your own newsnow, and add it with kind = "newsnow", url = "newsnow://{name}"'
    return phrase(template, name=name)


def _feed(feed: Source, config: TrendRadar) -> dict[str, Any] | Reason:
    if not feed.url:
        return phrase("it has no url")
    freshness = config.rss.freshness_filter
    days = freshness.max_age_days if feed.max_age_days is None else feed.max_age_days
    age = {"max_age_hours": 24 * days} if freshness.enabled and days > 0 else {}
    return {
        "name": feed.id or feed.name or host_of(feed.url),
        "kind": "feed",
        "url": feed.url,
    } | age


def _add(
    imported: Imported, what: str, source: Source, enabled: bool, entry: dict[str, Any] | Reason
) -> None:
    template = "feed {name}" if what == "feed" else "platform {name}"
    subject = phrase(template, name=source.id or source.name)
    if not (enabled and source.enabled):
        entry = phrase("it is turned off there")
    elif isinstance(entry, dict) and _place(entry) in map(_place, imported.sources):
        entry = phrase("it is listed twice")
    if isinstance(entry, Reason):
        imported.left.append(at_key(subject, entry))
        return
    name = one_line(entry["name"].replace(",", " "), _NAME_LENGTH) or what
    entry["name"] = _unused(name, [other["name"] for other in imported.sources])
    # A site under its own name has a label for each language.
    if entry["name"] != entry["kind"] and (label := one_line(source.name, _NAME_LENGTH)):
        entry["label"] = label
    if _accepts(imported, subject, sources=[entry], aggregators=_newsnow(imported.newsnow_url)):
        imported.sources.append(entry)


def _add_keywords(imported: Imported, config: TrendRadar, file: Path) -> None:
    if config.filter.method.lower() == "ai":
        subject = phrase("the AI filter's interests, which it uses instead of keywords")
        fix = phrase("describe them in the channel's `interests`, and add a light model")
        imported.left.append(at_key(subject, fix))
        return
    try:
        text = read_text(file)
    except ValueError as error:
        if file.exists():  # going on without it would post everything
            raise ConfigError("{cause}", cause=words_of(error)) from None
        imported.left.append(at_key(phrase("keywords, so nothing is filtered by them"), error))
        return
    lines, read = text.splitlines(keepends=True), read_lines(text)
    for number, fault in read.faults.items():
        lines[number - 1] = f"# {lines[number - 1]}"
        imported.left.append(
            phrase("{file}, line {n}: {cause}", file=file.name, n=number, cause=fault)
        )
    imported.doubts = [at_line(number, doubt) for number, doubt in read.doubts.items()]
    if read.groups or read.exclusions or read.faults:
        imported.keywords = "".join(lines).encode()
    imported.has_words = bool(read.groups)
    if any(group.limit for group in read.groups):
        imported.changes.append(
            phrase("Titles over a group's @N are not dropped: they wait their turn.")
        )
    if read.exclusions and not read.groups:
        imported.changes.append(phrase("Your filter words keep titles out, even with no group."))


def _add_channels(imported: Imported, options: Options) -> None:
    names: list[str] = []
    seen: list[object] = []
    for found in destinations(options):
        if isinstance(found.entry, dict) and found.entry in seen:
            continue
        seen.append(found.entry)
        names.append(name := _unused(found.name, names))
        entry, token = found.entry, imported.bot_token or found.bot_token
        if not is_on(options.get("ENABLE_NOTIFICATION", "true")):
            entry = phrase("notifications are turned off there")
        subject = phrase("destination {name}", name=name)
        if isinstance(entry, Reason):
            imported.left.append(at_key(subject, entry))
        elif _accepts(imported, subject, channels=[entry], telegram={"token": token}):
            imported.channels.append({"name": name, **entry})
            imported.bot_token = token
            if found.bot_token not in ("", token):
                doubt = phrase("one bot posts in all chats; add it to this one")
                imported.doubts.append(at_key(name, doubt))
            if found.doubt:
                imported.doubts.append(at_key(name, found.doubt))


def _add_habits(imported: Imported, options: Options) -> None:
    quiet = quiet_hours(options)
    if quiet and _accepts(imported, phrase("the push window"), channels=[{"quiet_hours": quiet}]):
        imported.quiet_hours = quiet
        imported.changes.append(
            phrase(
                "Your push window is now `quiet_hours`, {quiet}. What they hold goes out when they"
                " end, and after that any pass may send.",
                quiet=quiet,
            )
        )
    if (mode := options.get("REPORT_MODE", "").lower()) in ("daily", "current"):
        imported.changes.append(
            phrase(
                "Its {mode} mode repeated titles, and hotbrief does not."
                " For a summary of the day, add [[digests]].",
                mode=mode,
            )
        )
    if imported.has_words and options.get("MAX_NEWS_PER_KEYWORD", "0") != "0":
        imported.changes.append(
            phrase(
                "`max_news_per_keyword` no longer hides titles. To slow a group, write @N under it."
            )
        )


def _unused(name: str, taken: list[str]) -> str:
    choices = chain([name], (f"{name} {number}" for number in count(2)))
    return next(choice for choice in choices if choice not in taken)


def _place(entry: dict[str, Any]) -> tuple[object, ...]:
    return entry["kind"], entry.get("board"), entry.get("url")


def _newsnow(url: str) -> list[dict[str, str]]:
    return [{"kind": "newsnow", "url": url}] if url else []


def _accepts(imported: Imported, subject: Text, **values: object) -> bool:
    """Whether these settings would load. If not, the reason is noted."""
    try:
        validated(values)
    except ConfigError as error:
        imported.left.append(at_key(subject, error.first))
        return False
    return True
