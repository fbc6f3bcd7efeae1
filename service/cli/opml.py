from typing import BinaryIO

import click

from scrapers.errors import ScrapeError
from service.cli.shared import configure
from service.sources.opml import export_opml, import_opml
from service.sources.opml_file import Skipped

_MAX_BYTES = 10 * 1024 * 1024

opml = click.Group()


@opml.command("import")
@click.argument("file", type=click.File("rb"))
def import_feeds(file: BinaryIO) -> None:
    """Print FILE's feeds as [[sources]] entries, to append to the configuration."""

    settings = configure()
    if len(body := file.read(_MAX_BYTES + 1)) > _MAX_BYTES:
        raise click.ClickException(f"{file.name} is larger than 10 MB")
    try:
        results = list(import_opml(body, settings.sources))
    except ScrapeError as error:
        raise click.ClickException(f"{file.name}: {error}") from None
    entries = [result for result in results if isinstance(result, str)]
    notes = [f"Skipped {r.title}: {r.reason}." for r in results if isinstance(r, Skipped)]
    if entries and "sources" not in settings.model_fields_set:
        # Naming any source turns the default ones off, so they are named too.
        entries[:0] = [f'\n[[sources]]\nkind = "{source.kind}"\n' for source in settings.sources]
        notes.append("The default hot lists come first; delete those that you do not want.")
    if "rsshub" not in {a.kind for a in settings.aggregators} and "rsshub://" in "".join(entries):
        notes.append('For the rsshub:// feeds, add an [[aggregators]] entry of kind "rsshub".')
    click.echo("".join(entries).encode(), nl=False)
    imported = sum(isinstance(result, str) for result in results)
    click.echo("\n".join([*notes, f"Feeds to add: {imported}."]), err=True)


@opml.command("export")
def export_feeds() -> None:
    """Print the configured feeds as OPML."""

    click.echo(export_opml(configure().sources))
