"""What every command does the same way."""

import json
import logging
import os
import signal
import threading
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from service.config._settings import Settings

json_option = click.option("--json", "as_json", is_flag=True, help="Print only JSON.")


class BadConfiguration(click.ClickException):
    exit_code = 2


def configure(log_level: int = logging.ERROR) -> "Settings":
    """Load the settings and start logging with their secrets masked."""
    from service._logging import start_logging
    from service.config._load import ConfigError, load_settings
    from service.config._secrets import Redactor

    try:
        settings = load_settings(click.get_current_context().obj, os.environ)
    except ConfigError as error:
        raise BadConfiguration(str(error)) from None
    start_logging(Redactor(settings), log_level)
    if settings.digests:
        click.echo("Note: [[digests]] has no effect; this version sends no digests.", err=True)
    return settings


def stop_on_signals(stop: threading.Event) -> None:
    """Ask for a clean stop. A second signal of the same kind ends the process at once."""

    def handle(number: int, frame: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        stop.set()

    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, handle)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, ensure_ascii=False).encode())
