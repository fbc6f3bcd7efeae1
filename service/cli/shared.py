"""What every command does the same way."""

import gc
import json
import logging
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import cache
from typing import IO, Any

import click

from service.common.logs import start_logging
from service.common.memory import share_one_heap
from service.common.reasons import Invalid, Text, cleaned, phrase, reason_of, worded, words_of
from service.common.timing import wall_clock
from service.config.language import language_at_a_glance
from service.config.load import ConfigError, load_settings
from service.config.secrets import Redactor
from service.config.settings import Settings
from service.context.view import View
from service.context.wiring import open_store, wire
from service.store.format import check_format
from service.store.protocol import Store, StoreError

json_option = click.option("--json", "as_json", is_flag=True, help="Print only JSON.")


class Refusal(click.ClickException):
    """In the operator's language, which is found without the settings if need be."""

    def __init__(self, cause: Text | Exception) -> None:
        context = click.get_current_context()
        language = context.meta.get("language") or language_at_a_glance(context.obj, os.environ)
        cause = words_of(cause) if isinstance(cause, Exception) else cause
        super().__init__(worded(phrase("Error: {words}", words=cause), language))

    def show(self, file: IO[Any] | None = None) -> None:
        click.echo(self.message, file, err=True)


class BadConfiguration(Refusal):
    exit_code = 2


def configure(log_level: int = logging.ERROR) -> Settings:
    """Load the settings and start logging with their secrets masked."""
    _economise()
    try:
        settings = load_settings(click.get_current_context().obj, os.environ)
    except ConfigError as error:
        raise BadConfiguration(error) from None
    click.get_current_context().meta["language"] = settings.language
    start_logging(Redactor(settings), log_level, settings.log_format == "json")
    return settings


@cache
def _economise() -> None:
    """Spare the memory and time that Python's and glibc's defaults would cost every pass."""
    gc.freeze()  # what is imported stays, so the collector need not walk it again and again
    share_one_heap()


@contextmanager
def reading_store(settings: Settings, importing: bool = False) -> Iterator[Store]:
    with store_faults(settings), closing(open_store(settings, wall_clock)) as store:
        check_format(store, importing)
        yield store


@contextmanager
def asking() -> Iterator[View]:
    """For a question, which is bad usage if it cannot be read."""
    settings = configure()
    with reading_store(settings) as store:
        try:
            yield View(wire(settings, sys.stdout, store=store), store)
        except Invalid as error:
            raise BadConfiguration(error) from None


@contextmanager
def store_faults(settings: Settings) -> Iterator[None]:
    """As plain errors."""
    try:
        yield
    except StoreError as error:
        raise Refusal(cleaned(reason_of(error), Redactor(settings))) from None


def print_json(value: object) -> None:
    click.echo(json.dumps(value, ensure_ascii=False).encode())


def print_table(rows: Iterable[dict[str, object]]) -> None:
    """Columns that are empty throughout are left out. Cells are text, never markup."""
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    rows = list(rows)
    headings = [heading for heading in (rows or [{}])[0] if any(row[heading] for row in rows)]
    table = Table(*(Column(h, overflow="fold") for h in headings), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(str(row[heading] or "")) for heading in headings))
    # In a pipe, a row stays on one line, for grep.
    console = Console() if sys.stdout.isatty() else Console(width=1000)
    console.print(table)
