import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from typing import Any

import click

from service.cli.shared import configure, json_option, print_json, store_faults
from service.config.settings import Settings
from service.context.run import Pass
from service.context.view import open_view
from service.context.wiring import wire
from service.operator import regrouping
from service.operator.corrections import CorrectionError, correcting
from service.operator.history import find_events
from service.store.events import Event
from service.store.outbox import work_for
from service.store.protocol import StoreError


@click.group(invoke_without_command=True)
@click.option("--search", default="", metavar="TEXT", help="Only events with TEXT in a title.")
@click.option(
    "--limit", default=30, type=click.IntRange(1), help="The most to show; 30 by default."
)
@json_option
@click.pass_context
def events(context: click.Context, search: str, limit: int, as_json: bool) -> None:
    if context.invoked_subcommand:
        return

    settings = configure()
    with store_faults(settings):
        view = open_view(wire(settings, sys.stdout))
        found = find_events(view, search)[:limit]
        works = work_for(
            view.store, [c.name for c in settings.channels], [e.id for e in found]
        ).values()
    rows = [
        _row(settings, e, {w.channel: w.state for w in works if w.event == e.id}) for e in found
    ]
    if as_json:
        print_json(rows)
    else:
        click.echo("\n\n".join(map(_as_text, rows)) or "No events.")


@events.command()
@click.argument("event")
@click.argument("items", nargs=-1, required=True, type=int)
def split(event: str, items: tuple[int, ...]) -> None:
    """Move the ITEMS with these numbers out of EVENT, into a new event."""

    with _correcting() as run:
        new = regrouping.split(run, event, regrouping.numbered(run, event, items))
        click.echo(_as_text(_row(run.settings, new, {})))


@events.command()
@click.argument("event")
@click.argument("other")
def merge(event: str, other: str) -> None:
    """Move the items of the event OTHER into EVENT."""

    with _correcting() as run:
        click.echo(_as_text(_row(run.settings, regrouping.merge(run, event, other), {})))


@contextmanager
def _correcting() -> Iterator[Pass]:

    services = wire(configure(), sys.stdout)
    try:
        with closing(services.store), correcting(services) as run:
            yield run
    except (CorrectionError, StoreError) as error:
        raise click.ClickException(services.redact(str(error))) from None


def _row(settings: Settings, event: Event, states: dict[str, Any]) -> dict[str, Any]:
    return {
        "id": event.id,
        "title": event.lead.title,
        "at": datetime.fromtimestamp(event.first_seen, settings.zone).isoformat(timespec="seconds"),
        "follows": next(iter(event.earlier), None),
        "channels": states,
        "items": [
            {
                "number": number,
                "source": mention.source,
                "title": mention.title,
                "url": mention.url,
                "rank": mention.peak,
                "score": mention.similarity,
                "reason": str(mention.joined or (event.development if number == 1 else "")) or None,
            }
            for number, mention in enumerate(event.mentions, 1)
        ],
    }


def _as_text(row: dict[str, Any]) -> str:
    notes = [f"{state} in {channel}" for channel, state in row["channels"].items()]
    notes += [f"follows {row['follows']}"] if row["follows"] else []
    lines = [f"{row['id']}  {row['at'][:16].replace('T', ' ')}  {', '.join(notes)}".rstrip()]
    for item in row["items"]:
        rank = f" #{item['rank']}" if item["rank"] else ""
        lines.append(f"{item['number']:3}. [{item['source']}{rank}] {item['title']}")
        if item["reason"]:
            score = "" if item["score"] is None else f" (score {item['score']:.2f})"
            lines.append(f"       {item['reason']}{score}")
    return "\n".join(lines)
