import logging
import sys

import click

from service.cli._shared import BadConfiguration, configure, stop_on_signals


@click.command()
def serve() -> None:
    """Run the HTTP service that cron or Qinglong calls."""
    from service._wiring import wire
    from service.api import _server
    from service.pipeline._runner import Runner

    settings = configure(logging.INFO)
    if not settings.server.token:
        raise BadConfiguration(
            "server.token: set it, or HOTBRIEF_SERVER__TOKEN, to a long secret, "
            "such as the output of `openssl rand -hex 24`"
        )
    runner = Runner(wire(settings, sys.stdout))
    stop_on_signals(runner.stop)
    try:
        _server.serve(runner)
    except (OSError, ValueError) as error:
        address = f"{settings.server.host}:{settings.server.port}"
        fix = "check `server.host` and `server.port`"
        raise click.ClickException(f"cannot listen on {address} ({error}): {fix}") from None
