import os
from typing import TextIO

import click

from service.cli.shared import configure, reading_store
from service.common.timing import wall_clock
from service.store.backup import export, read_backup, restore
from service.store.lease import between_passes

store = click.Group()


@store.command("export")
@click.argument("file", default="-", type=click.Path(dir_okay=False, allow_dash=True))
def export_store(file: str) -> None:
    """Write the whole store to FILE, or to standard output."""

    settings = configure()
    with (
        reading_store(settings) as opened,
        between_passes(opened, settings.lease_seconds, settings.pass_seconds),
    ):
        text = "".join(f"{line}\n" for line in export(opened, wall_clock()))
    os.umask(0o077)  # it can hold private addresses
    try:
        with click.open_file(file, "wb", atomic=file != "-") as output:
            output.write(text.encode())
    except OSError as error:
        raise click.FileError(file, error.strerror) from None


@store.command("import")
@click.argument("file", type=click.File(encoding="utf-8-sig"))
@click.option("--replace", is_flag=True, help="Discard what the store holds now.")
def import_store(file: TextIO, replace: bool) -> None:
    """Fill the store from an exported FILE."""

    settings = configure()
    if replace and settings.store.is_redis and not settings.store.prefix:
        raise click.ClickException(
            "--replace could delete another program's keys while `store.prefix` is empty: "
            'set it, such as to "hotbrief:", and import there'
        )
    with reading_store(settings, importing=True) as opened:
        try:
            keys = read_backup(file, wall_clock())
        except UnicodeDecodeError:
            raise click.ClickException(f"{file.name} is not UTF-8 text") from None
        with between_passes(opened, settings.lease_seconds, settings.pass_seconds) as lease:
            restore(opened, keys, lease, replace, in_pages=settings.store.is_redis)
    click.echo(f"Imported {len(keys)} keys.", err=True)
