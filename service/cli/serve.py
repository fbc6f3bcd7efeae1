import logging
import os
import sys
from pathlib import Path

import click

from service.api import server
from service.api.app import create_app
from service.cli.ending import stop_on_signals
from service.cli.shared import BadConfiguration, configure
from service.cli.streams import harden_streams
from service.common.reasons import phrase
from service.common.snapshot import Snapshot
from service.config.edits import Edits
from service.console.routes import with_console
from service.context.wiring import wire
from service.pipeline.reloading import Reloader
from service.pipeline.runner import Runner
from service.store.format import check_format
from service.store.protocol import StoreError, Unsupported

_log = logging.getLogger(__name__)


@click.command()
@click.pass_obj
def serve(path: Path | None) -> None:
    harden_streams()
    seen = Snapshot()
    with seen.taking():
        settings = configure(logging.INFO)
    if not settings.server.token:
        raise BadConfiguration(
            phrase(
                "server.token: set it, or HOTBRIEF_SERVER__TOKEN, to a long secret, "
                "such as the output of `openssl rand -hex 24`"
            )
        )
    services = wire(settings, sys.stdout)
    if path and not path.is_file():  # a pipe can be read only once
        runner = Runner(services)
    else:
        runner = Runner(services, Reloader(Edits(path, os.environ, settings, seen), sys.stdout))
    stop_on_signals(runner.stop)
    try:
        check_format(runner.services.store)
    except Unsupported as error:
        raise BadConfiguration(error) from None
    except StoreError as error:  # it may be up by the first pass
        _log.warning("%s", error)
    try:
        server.serve(with_console(create_app(runner), runner), runner)
    except (OSError, ValueError) as error:
        address = f"{settings.server.host}:{settings.server.port}"
        fix = "check `server.host` and `server.port`"
        raise click.ClickException(f"cannot listen on {address} ({error}): {fix}") from None
    runner.services.store.close()
