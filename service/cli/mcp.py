import os
import shlex
import sys
from contextlib import closing, redirect_stdout
from pathlib import Path

import click

from service.cli.shared import Refusal, configure
from service.common.reasons import phrase
from service.common.snapshot import Snapshot
from service.config.edits import Edits
from service.context.wiring import wire
from service.pipeline.reloading import Reloader
from service.pipeline.runner import Runner


@click.command()
@click.pass_obj
def mcp(path: Path | None) -> None:
    try:
        from service.assistant.server import create_server
    except ImportError:
        # This very Python, as a user of run.sh has not activated its environment.
        command = f'{shlex.quote(sys.executable)} -m pip install "mcp>=2.4,<3"'
        raise Refusal(phrase("MCP is an extra: run `{command}`", command=command)) from None
    seen = Snapshot()
    with seen.taking(), redirect_stdout(sys.stderr):  # a private scraper may print
        settings = configure()
    services = wire(settings, sys.stderr)
    if path and not path.is_file():  # a pipe can be read only once
        runner = Runner(services)
    else:  # the key of a feed that is added later must be masked too
        runner = Runner(services, Reloader(Edits(path, os.environ, settings, seen), sys.stderr))
    with closing(services.store):
        create_server(runner.refresh).run()
