from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from scrapers.errors import ScrapeError
from scrapers.fetcher import Fetcher
from scrapers.item import Item
from scrapers.registry import SCRAPERS
from scrapers.response import MEGABYTE
from service.cli.shared import configure, json_option, print_json, print_table
from service.common.reasons import reason_of
from service.common.timing import wall_clock
from service.config.fields import suggestion
from service.config.secrets import Redactor
from service.config.settings import Settings
from service.config.sources import SourceSettings
from service.sources.reader import Reader
from service.sources.routes import resolve_routes
from service.store.sources import Checkpoint, Health


@click.command()
@click.argument("kind")
@click.option(
    "--file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Read a saved response instead of the site.",
)
@click.option("--url", help="Ask this address instead of the source's own.")
@json_option
def scrape(kind: str, file: Path | None, url: str | None, as_json: bool) -> None:

    settings = configure()
    sources = _sources(settings, kind)
    is_group = len(sources) > 1
    if is_group and (file or url):
        raise click.UsageError(f"`{kind}` is a group; with --file or --url, name one source")
    rows, faults = [], []
    for source in sources:
        try:
            items = _items(settings, source.model_copy(update={"url": url or source.url}), file)
        except ScrapeError as error:
            faults.append(f"{source.name}: {error}")
            continue
        whose = {"source": source.name} if is_group else {}
        rows += [(whose | _row(position, item), item) for position, item in enumerate(items, 1)]
    if len(faults) < len(sources):
        _print(settings, rows, as_json)
    if faults:
        raise click.ClickException(Redactor(settings)("\n".join(faults)))


def _print(settings: Settings, rows: list[tuple[dict[str, Any], Item]], as_json: bool) -> None:
    if as_json:
        print_json([row for row, _ in rows])
        return
    print_table(
        {
            "Source": row.get("source"),
            "#": row["rank"] if row["ranked"] else "·",
            "Title": row["title"],
            "Heat": row["heat"] and f"{row['heat']:,}",
            "Category": row["category"],
            "Time": item.published and f"{item.published.astimezone(settings.zone):%F %H:%M}",
        }
        for row, item in rows
    )


def _sources(settings: Settings, word: str) -> list[SourceSettings]:
    """One, if the word is a source's name or a kind; else a group's."""
    known = {name: SourceSettings.model_construct(name=name, kind=name) for name in SCRAPERS}
    known |= {source.kind: source for source in reversed(settings.sources)}
    known |= {source.name.lower(): source for source in settings.sources}
    if source := known.get(word.lower()):
        return [source]
    if members := settings.source_names.sources([word]):
        return list(members.values())
    if word.lower() == "page":
        raise click.UsageError("configure a page source with its `selectors` first")
    fix = suggestion(word, [*known, *settings.source_names.groups])
    raise click.BadParameter(f"`{word}` is not known; {fix}")


def _items(settings: Settings, source: SourceSettings, file: Path | None) -> list[Item]:

    reader = Reader(settings, Fetcher(settings.fetch.timeout_seconds), reason_of, wall_clock())
    if file:
        if file.stat().st_size > source.max_bytes:
            fix, limit = "raise the source's `max_megabytes`", source.max_bytes / MEGABYTE
            raise ScrapeError("the file is larger than {n:.4g} MB", fix=fix, n=limit)
        return reader.read_saved(source, file.read_bytes())
    if not resolve_routes(source, settings, reader.now):
        need = "an [[aggregators]] entry" if source.url else "--file, --url or a source's name"
        raise click.UsageError(f"there is no address to ask: give {need}")
    result = reader.read(source, Health(), Checkpoint())
    if not result.harvest:
        raise ScrapeError(str(result.health.last_error))
    return result.harvest.items or []


def _row(position: int, item: Item) -> dict[str, Any]:
    return asdict(item) | {
        "rank": item.rank or position,
        "title": item.title or "(untitled)",
        "ranked": item.rank is not None,
        "published": item.published.isoformat() if item.published else None,
    }
