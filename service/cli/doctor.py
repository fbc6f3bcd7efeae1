import sys
from collections import Counter
from contextlib import closing
from dataclasses import asdict

import click

from service.cli.shared import configure, json_option, print_json
from service.common.reasons import at_key, phrase, worded
from service.context.wiring import wire
from service.doctor.examination import examine

_STATUS_TEMPLATES = {
    "ok": "ok       ",
    "untested": "untested ",
    "warning": "warning  ",
    "failure": "failure  ",
}
_COLOURS = {"ok": "green", "untested": "blue", "warning": "yellow", "failure": "red"}


@click.command()
@click.option("--send", is_flag=True, help="Send a test message to each channel and alert route.")
@json_option
def doctor(send: bool, as_json: bool) -> None:

    services = wire(configure(), sys.stderr)
    language = services.settings.language

    def tell(template: str, /, **values: object) -> str:
        return worded(phrase(template, **values), language)

    if sys.stderr.isatty():
        click.echo(tell("Checking; a local model can take a minute or two.") + "\n", err=True)
    with closing(services.store):
        results = examine(services, send, "en" if as_json else language)
    counts = Counter(result.status for result in results)
    if as_json:
        print_json({"ok": not counts["failure"], "checks": list(map(asdict, results))})
    else:
        for result in results:
            status = click.style(tell(_STATUS_TEMPLATES[result.status]), fg=_COLOURS[result.status])
            route = f" [{result.route}]" if result.route not in (None, "url") else ""
            line = at_key(result.subject + route, result.detail)
            click.echo(status + worded(line, language))
            if result.fix:
                click.echo(" " * 9 + tell("Fix: {step}", step=result.fix))
        template = "Failures: {failures}. Warnings: {warnings}."
        click.echo("\n" + tell(template, failures=counts["failure"], warnings=counts["warning"]))
    sys.exit(1 if counts["failure"] else 0)
