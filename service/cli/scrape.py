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
    source = _source(settings, kind)
    source = source.model_copy(update={"url": url}) if url else source
    try:
        items = _items(settings, source, file)
    except ScrapeError as error:
        raise click.ClickException(Redactor(settings)(f"{source.name}: {error}")) from None
    rows = [_row(position, item) for position, item in enumerate(items, 1)]
    if as_json:
        print_json(rows)
        return
    print_table(
        {
            "#": row["rank"] if row["ranked"] else "·",
            "Title": row["title"],
            "Heat": row["heat"] and f"{row['heat']:,}",
            "Category": row["category"],
            "Time": item.published and f"{item.published.astimezone(settings.zone):%F %H:%M}",
        }
        for row, item in zip(rows, items, strict=True)
    )


def _source(settings: Settings, word: str) -> SourceSettings:

    known = {name: SourceSettings.model_construct(name=name, kind=name) for name in SCRAPERS}
    known |= {source.kind: source for source in reversed(settings.sources)}
    known |= {source.name.lower(): source for source in settings.sources}
    if source := known.get(word.lower()):
        return source
    if word.lower() == "page":
        raise click.UsageError("configure a page source with its `selectors` first")
    raise click.BadParameter(f"`{word}` is not known; {suggestion(word, known)}")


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
