from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from service.cli._shared import configure, json_option, print_json

if TYPE_CHECKING:
    from scrapers._item import Item


@click.command()
@click.argument("kind")
@click.option(
    "--file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Read a saved response instead of the site.",
)
@json_option
def scrape(kind: str, file: Path | None, as_json: bool) -> None:
    """Show all the items of a kind of source, or of a configured one by name."""
    from math import inf

    from scrapers._errors import ScrapeError
    from scrapers._page import Page
    from scrapers._registry import SCRAPERS
    from service._wiring import fetcher_for
    from service.config._fields import suggestion
    from service.config._secrets import Redactor
    from service.config._sources import SourceSettings
    from service.pipeline._scrape import read_source

    settings = configure()
    known = {name: SourceSettings.model_construct(name=name, kind=name) for name in SCRAPERS}
    known |= {source.kind: source for source in reversed(settings.sources)}
    known |= {source.name.lower(): source for source in settings.sources}
    if not (source := known.get(kind.lower())):
        raise click.BadParameter(f"`{kind}` is not known; {suggestion(kind, known)}")
    if not (file or source.url or source.scraper.routes):
        raise click.UsageError(f"give --file, or the name of a configured {kind} source")
    try:
        if file:
            items = source.scraper.read(Page(file.read_bytes()))
        else:
            items = read_source(source, fetcher_for(settings, source), inf)
    except ScrapeError as error:
        raise click.ClickException(Redactor(settings)(f"{source.name}: {error}")) from None
    rows = [_row(position, item) for position, item in enumerate(items, 1)]
    if as_json:
        print_json(rows)
    else:
        for row in rows:
            click.echo(f"{row['rank']:3}  {row['title']}  {row['url']}")


def _row(position: int, item: "Item") -> dict[str, Any]:
    return asdict(item) | {
        "rank": item.rank or position,
        "title": item.title or "(untitled)",
        "ranked": item.rank is not None,
        "published": item.published.isoformat() if item.published else None,
    }
