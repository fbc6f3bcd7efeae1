from dataclasses import asdict

import click

from service.cli.shared import asking, json_option, print_json, print_table
from service.common.reasons import Text, known, phrase, worded
from service.context.view import View
from service.query.answers import MOST_ROWS, age_of, short
from service.query.hot import DIRECTIONS, Hot, HotEvent, arrow, hot_now, left_out

_ROWS_ON_A_SCREEN = 30


@click.command()
@click.option(
    "--source", multiple=True, metavar="NAME", help="Only this source or group; repeatable."
)
@click.option("--category", default="", metavar="NAME", help="Only this category.")
@click.option("--direction", default="", metavar="WORD", help=f"Only {', '.join(DIRECTIONS)}.")
@click.option(
    "--limit",
    type=int,
    help=f"The most rows: by default {_ROWS_ON_A_SCREEN}, or with --json {MOST_ROWS}.",
)
@json_option
def hot(
    source: tuple[str, ...], category: str, direction: str, limit: int | None, as_json: bool
) -> None:
    if limit is None:
        limit = MOST_ROWS if as_json else _ROWS_ON_A_SCREEN
    with asking() as view:
        found = hot_now(view, ",".join(source), category, direction, limit)
    language = view.settings.language
    if as_json:
        print_json(list(map(asdict, found.events)))
    elif found.events:
        print_table(
            {worded(heading, language): worded(cell, language) for heading, cell in _cells(event)}
            for event in found.events
        )
    for note in _notes(view, found):
        click.echo(worded(note, language), err=as_json)


def _cells(event: HotEvent) -> list[tuple[Text, Text]]:
    places = (f"{p.label} #{p.rank}" if p.rank else p.label for p in event.lists)
    return [
        (phrase("Title"), event.title),
        (phrase("Lists"), ", ".join(places)),
        (phrase("Direction"), arrow(event.direction)),
        (phrase("Category"), known(event.category or "")),
        (phrase("Value"), "" if event.value is None else str(event.value)),
        (phrase("First seen"), short(event.first_seen)),
        (phrase("Posted"), phrase("yes") if event.posted else phrase("no")),
    ]


def _notes(view: View, found: Hot) -> list[Text]:
    notes: list[Text] = []
    if found.last_pass and not found.total:
        notes.append(phrase("Nothing that is listed now matches."))
    if found.total > len(found.events):
        template = "These are {n} of {total} events; `--limit` shows more."
        notes.append(phrase(template, n=len(found.events), total=found.total))
    return [*notes, *filter(None, [left_out(view, found)]), age_of(found.last_pass)]
