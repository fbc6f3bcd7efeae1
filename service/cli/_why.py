from dataclasses import asdict

import click

from service.cli._shared import configure, json_option, print_json, reading_store


@click.command()
@click.argument("text")
@json_option
def why(text: str, as_json: bool) -> None:
    """Show what was decided about the items whose title holds TEXT, and why."""
    from service._titles import normalise
    from service.store._ledger import read_ledger
    from service.store._usage import describe, read_calls

    settings = configure()
    with reading_store(settings) as store:
        ledger, calls = list(read_ledger(store)), list(read_calls(store))
    wanted = normalise(text)
    events = {d.event for d in ledger if text == d.event or wanted in normalise(d.title)}
    decisions = [
        decision
        for decision in ledger
        if decision.event in events - {None} or wanted in normalise(decision.title)
    ]
    if as_json:
        print_json([asdict(decision) for decision in decisions])
    else:
        for d in decisions:
            channel = d.channel or "every channel"
            click.echo(f"{d.at}  {d.outcome} in {channel}  [{d.source}] {d.title}\n    {d.reason}")
        for call in (call for call in calls if call.event and call.event in events):
            click.echo(f"{call.at}  {describe(call)}")
    if not decisions:
        raise click.ClickException(
            f"nothing in the last {settings.store.retention_days} days matches; "
            "an item that never reached its source's `top` is not recorded"
        )
