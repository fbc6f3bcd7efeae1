"""Brings over a TrendRadar installation's platforms, feeds and keywords."""

from dataclasses import dataclass, field
from itertools import chain, count
from pathlib import Path
from typing import Any

from scrapers.fetcher import host_of
from scrapers.registry import SCRAPERS
from scrapers.text import one_line
from service.config.load import ConfigError, validated
from service.editorial.keyword_file import read_lines, read_text
from service.setup.trendradar_file import Source, TrendRadar, read_trendradar

_NAME_LENGTH = 60
# TrendRadar's platform ids are newsnow's, which our own routes name.
_SITES = {kind: (kind, "") for kind, scraper in SCRAPERS.items() if scraper.routes} | {
    route.url.removeprefix("newsnow://"): (kind, route.board)
    for kind, scraper in SCRAPERS.items()
    for route in scraper.routes
    if route.url.startswith("newsnow://")
}
_INSTEAD = {
    "notification": "add [[channels]] for its destinations, and `quiet_hours` for a push window",
    "schedule": "cron or Qinglong starts each pass; see also `quiet_hours` and [[digests]]",
    "report": "each event is posted once; for a daily summary, add [[digests]]",
    "ai": "add a [[models]] entry",
    "storage": "its history stays there; see [store]",
    "crawler": "for a proxy, set `fetch.proxy`",
}


@dataclass
class Imported:
    sources: list[dict[str, Any]] = field(default_factory=list)
    newsnow_url: str = ""
    timezone: str = ""
    keywords: bytes = b""
    """With each faulty line made a comment."""
    doubts: list[str] = field(default_factory=list)
    left: list[str] = field(default_factory=list)
    """What was not brought over, and why."""

    def report(self) -> list[str]:
        names = ", ".join(entry["name"] for entry in self.sources)
        return [
            f"Sources from TrendRadar: {names or 'none, so the default lists are read'}.",
            f"Keywords: {'copied beside the configuration' if self.keywords else 'none'}.",
            *(f"  Check {doubt}" for doubt in self.doubts),
            *(["Not brought over:"] if self.left else []),
            *(f"  - {one_line(line, 300)}" for line in self.left),
        ]


def import_trendradar(folder: Path) -> Imported:
    """From its checkout, or the config folder within. Raises `ConfigError`."""
    candidates = (folder / "config" / "config.yaml", folder / "config.yaml")
    if not (file := next(filter(Path.is_file, candidates), None)):
        raise ConfigError(f"{folder} has no config/config.yaml; name TrendRadar's own folder")
    config, imported = read_trendradar(file), Imported()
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
    others = list(config.model_extra or ())
    imported.left += [f"{key}: {_INSTEAD[key]}" for key in others if key in _INSTEAD]
    if rest := [key for key in others if key not in _INSTEAD]:
        imported.left.append(f"its other sections: {', '.join(rest)}")
    return imported


def _list(platform: Source, imported: Imported) -> dict[str, Any] | str:
    """A `[[sources]]` entry, or why there is none."""
    if not (name := platform.id.lower()):
        return "it has no id"
    if name in _SITES:
        kind, board = _SITES[name]
        if board in ("", SCRAPERS[kind].routes[0].board):
            return {"name": kind, "kind": kind}
        return {"name": name, "kind": kind, "board": board}
    if imported.newsnow_url:
        return {"name": name, "kind": "newsnow", "url": f"newsnow://{name}"}
    return f'run your own newsnow, and add it with kind = "newsnow", url = "newsnow://{name}"'


def _feed(feed: Source, config: TrendRadar) -> dict[str, Any] | str:
    if not feed.url:
        return "it has no url"
    freshness = config.rss.freshness_filter
    days = freshness.max_age_days if feed.max_age_days is None else feed.max_age_days
    age = {"max_age_hours": 24 * days} if freshness.enabled and days > 0 else {}
    return {
        "name": feed.id or feed.name or host_of(feed.url),
        "kind": "feed",
        "url": feed.url,
    } | age


def _add(
    imported: Imported, what: str, source: Source, enabled: bool, entry: dict[str, Any] | str
) -> None:
    subject = f"{what} {source.id or source.name}"
    if not (enabled and source.enabled):
        entry = "it is turned off there"
    elif isinstance(entry, dict) and _place(entry) in map(_place, imported.sources):
        entry = "it is listed twice"
    if isinstance(entry, str):
        imported.left.append(f"{subject}: {entry}")
        return
    name = one_line(entry["name"].replace(",", " "), _NAME_LENGTH) or what
    taken = {other["name"] for other in imported.sources}
    choices = chain([name], (f"{name} {number}" for number in count(2)))
    entry["name"] = next(choice for choice in choices if choice not in taken)
    # A site under its own name has a label for each language.
    if entry["name"] != entry["kind"] and (label := one_line(source.name, _NAME_LENGTH)):
        entry["label"] = label
    if _accepts(imported, subject, sources=[entry], aggregators=_newsnow(imported.newsnow_url)):
        imported.sources.append(entry)


def _add_keywords(imported: Imported, config: TrendRadar, file: Path) -> None:
    if config.filter.method.lower() == "ai":
        fix = "describe them in the channel's `interests`, and add a light model"
        imported.left.append(f"the AI filter's interests, which it uses instead of keywords: {fix}")
        return
    try:
        text = read_text(file)
    except ValueError as error:
        if file.exists():  # going on without it would post everything
            raise ConfigError(str(error)) from None
        imported.left.append(f"keywords, so nothing is filtered by them: {error}")
        return
    lines, read = text.splitlines(keepends=True), read_lines(text)
    for number, fault in read.faults.items():
        lines[number - 1] = f"# {lines[number - 1]}"
        imported.left.append(f"{file.name}, line {number}: {fault}")
    imported.doubts = [f"line {number}: {doubt}" for number, doubt in read.doubts.items()]
    if read.groups or read.exclusions or read.faults:
        imported.keywords = "".join(lines).encode()


def _place(entry: dict[str, Any]) -> tuple[object, ...]:
    return entry["kind"], entry.get("board"), entry.get("url")


def _newsnow(url: str) -> list[dict[str, str]]:
    return [{"kind": "newsnow", "url": url}] if url else []


def _accepts(imported: Imported, subject: str, **values: object) -> bool:
    """Whether these settings would load. If not, the reason is noted."""
    try:
        validated(values)
    except ConfigError as error:
        imported.left.append(f"{subject}: {error.fix}")
        return False
    return True
