import sys
from collections import Counter
from contextlib import closing
from dataclasses import asdict

import click

from service.cli.shared import configure, json_option, print_json
from service.context.wiring import wire
from service.doctor.examination import examine

_COLOURS = {"ok": "green", "untested": "blue", "warning": "yellow", "failure": "red"}


@click.command()
@click.option("--send", is_flag=True, help="Send a test message to each channel and alert route.")
@json_option
def doctor(send: bool, as_json: bool) -> None:

    services = wire(configure(), sys.stderr)
    if sys.stderr.isatty():
        click.echo("Checking; a local model can take a minute or two.\n", err=True)
    with closing(services.store):
        results = examine(services, send)
    counts = Counter(result.status for result in results)
    if as_json:
        print_json({"ok": not counts["failure"], "checks": list(map(asdict, results))})
    else:
        for result in results:
            status = click.style(f"{result.status:9}", fg=_COLOURS[result.status])
            route = f" [{result.route}]" if result.route not in (None, "url") else ""
            click.echo(f"{status}{result.subject}{route}: {result.detail}")
            if result.fix:
                click.echo(f"{'':9}Fix: {result.fix}")
        click.echo(f"\nFailures: {counts['failure']}. Warnings: {counts['warning']}.")
    sys.exit(1 if counts["failure"] else 0)
