from collections.abc import Iterable
from dataclasses import asdict

import click

from service.cli.shared import asking, json_option, print_json, print_table
from service.common.reasons import Text, phrase, worded
from service.context.view import View
from service.query.answers import age_of, label_of, short
from service.query.trend import USUAL_ROWS, Trend, TrendEvent, trend_of

_ROWS_ON_A_SCREEN = 20


@click.command()
@click.argument("text", nargs=-1, required=True)
@click.option(
    "--limit",
    type=int,
    help=f"The most rows: by default {_ROWS_ON_A_SCREEN}, or with --json {USUAL_ROWS}.",
)
@json_option
def trend(text: tuple[str, ...], limit: int | None, as_json: bool) -> None:
    if limit is None:
        limit = USUAL_ROWS if as_json else _ROWS_ON_A_SCREEN
    with asking() as view:
        found = trend_of(view, " ".join(text), limit)
    if as_json:
        print_json(asdict(found))
        return
    language = view.settings.language
    if found.events:
        print_table(
            {worded(heading, language): cell for heading, cell in _cells(view, event)}
            for event in found.events
        )
        click.echo()
    for note in _notes(view, found):
        click.echo(worded(note, language))


def _cells(view: View, event: TrendEvent) -> list[tuple[Text, str]]:
    ranks = (f"{s.label} #{s.best_rank}" if s.best_rank else s.label for s in event.lists)
    return [
        (phrase("Title"), event.title),
        (phrase("First seen"), short(event.first_seen)),
        (phrase("Last seen"), short(event.last_seen)),
        (phrase("Hours"), f"{event.hours_listed:g}" if event.best_rank else ""),
        (phrase("Best ranks"), ", ".join(ranks)),
        (phrase("First on"), ", ".join(_labels(view, event.first_on))),
    ]


def _notes(view: View, found: Trend) -> list[Text]:
    notes: list[Text] = []
    if found.first_seen and found.days:
        first, last = (day.date[5:] for day in (found.days[0], found.days[-1]))
        notes += [
            phrase(
                "Events by day: {first} {bars} {last} (at most {n})",
                first=first,
                bars=found.sparkline,
                last=last,
                n=max(day.events for day in found.days),
            ),
            phrase(
                "Events in all: {n}. The words were first on {names:, } at {at}.",
                n=found.total,
                names=_labels(view, found.first_on),
                at=short(found.first_seen),
            ),
        ]
    elif found.last_pass:
        template = "No title of the last {n} days matches “{words}”."
        notes.append(phrase(template, n=view.settings.store.retention_days, words=found.query))
    if found.total > len(found.events):
        template = "These are {n} of {total} events; `--limit` shows more."
        notes.append(phrase(template, n=len(found.events), total=found.total))
    return [*notes, age_of(found.last_pass)]


def _labels(view: View, sources: Iterable[str]) -> tuple[str, ...]:
    return tuple(label_of(view, source) for source in sources)
