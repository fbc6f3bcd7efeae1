import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace

import click
from rich.console import Console
from rich.text import Text

from service.api.dify import blocking_body, error_body
from service.cli.ending import stop_on_signals
from service.cli.shared import configure, json_option, print_json
from service.cli.streams import harden_streams, strict_stderr
from service.context.wiring import wire
from service.pipeline.execution import Busy, Execution, PassRequest
from service.pipeline.runner import Runner
from service.store.reports import Report

_MARKS = {"succeeded": ("✓", "green"), "partial-succeeded": ("!", "yellow"), "failed": ("✗", "red")}


@click.command()
@click.option("--dry-run", is_flag=True, help="Show the posts; send nothing and change no state.")
@click.option(
    "--source", "sources", multiple=True, metavar="NAME", help="Read only this source or group."
)
@json_option
def run(dry_run: bool, sources: tuple[str, ...], as_json: bool) -> None:
    harden_streams()
    settings = configure()
    request = PassRequest(dry_run, sources, {"dry_run": dry_run, "sources": list(sources)})
    if complaint := request.complaint(settings):
        raise click.BadParameter(str(complaint), param_hint="--source")
    # A post that could not be shown must wait, so it does not share the log's forgiving stream.
    services = wire(settings, strict_stderr() if as_json else sys.stdout)
    runner = Runner(replace(services, is_one_off=True))
    stop_on_signals(runner.stop)
    try:
        with closing(services.store):
            report = _follow(runner.start(request))
    except Busy as error:
        if as_json:
            with _printing():
                print_json(error_body(429, str(error)))
        raise click.ClickException(str(error)) from None
    with _printing():
        if as_json:
            print_json(blocking_body(report))
        elif dry_run:
            for post in report.outputs["posts"]:
                click.echo(f"Would post to {post['channel']}:\n{post['text']}\n")
    for warning in report.outputs["warnings"]:
        click.echo(f"Warning: {warning}", err=True)
    click.echo(summary(report), err=True)
    if report.status == "failed":
        click.echo(f"Error: {report.error}", err=True)
        if report.stages[0].name == "scrape" and report.stages[0].status == "failed":
            hint = "Check the network or `fetch.proxy`. To see it work offline: ./run.sh demo"
            click.echo(hint, err=True)
        sys.exit(1)


def summary(report: Report) -> str:
    counts = ", ".join(f"{report.outputs[name]} {name}" for name in ("scraped", "new", "posted"))
    return f"{report.status} in {report.seconds:.1f} s: {counts}"


@contextmanager
def _printing() -> Iterator[None]:
    """The exit status stays that of the pass."""
    try:
        yield
    except OSError as error:
        click.echo(f"Warning: the result was not printed: {error}", err=True)


def _follow(execution: Execution) -> Report:
    """Show each stage on standard error as it runs."""

    console = Console(stderr=True, soft_wrap=True)
    spinner = console.status("")
    while not isinstance(stage := execution.progress.get(), Report):
        spinner.stop()
        if stage.status in _MARKS:
            console.print(
                Text.assemble(_MARKS[stage.status], f" {stage.name:8}{stage.seconds:6.1f} s")
            )
            for problem in stage.problems:
                console.print(Text(f"    {problem}"))
        elif stage.name in ("scrape", "enrich", "write"):  # the slow ones that print nothing
            spinner.update(stage.name)
            spinner.start()
    return stage
