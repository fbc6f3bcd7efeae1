import sys
from collections.abc import Iterable, Iterator
from datetime import datetime

import click

from channels.layout import as_text, lay_out
from service.cli.shared import configure, json_option, print_json, store_faults
from service.common.reasons import Text, explained
from service.common.titles import normalise
from service.config.settings import Settings
from service.context.view import open_view
from service.context.wiring import wire
from service.operator.history import ChannelStatus, EventHistory, find_events, history_of
from service.operator.search import matching
from service.store.events import Mention
from service.store.ledger import Decision, read_ledger
from service.store.usage import describe

_EVENTS_SHOWN = 10


@click.command()
@click.argument("text")
@json_option
def why(text: str, as_json: bool) -> None:

    if not normalise(text):
        raise click.BadParameter("give a part of a title, or an event's id", param_hint="TEXT")
    settings = configure()
    with store_faults(settings):
        view = open_view(wire(settings, sys.stdout))
        events, ledger = find_events(view, text), list(read_ledger(view.store))
        histories = [history_of(view, event) for event in events[:_EVENTS_SHOWN] if not as_json]
    ids = {event_id for event in events for event_id in event.ids}
    # A digest has no event, nor has an item whose event is gone.
    others = [d for d in ledger if d.event not in ids]
    titles = set(matching(text, {d.title: normalise(d.title) for d in others}))
    loose = [d for d in others if d.title in titles]
    if as_json:
        print_json([d.as_json() for d in ledger if d.event in ids or d in loose])
    else:
        blocks = [
            *("\n".join(_told(settings, history)) for history in histories),
            "\n".join(_decided(loose)),
        ]
        more = len(events) - len(histories)
        blocks += [f"{more} older events match too: give more of the title."] * bool(more)
        click.echo("\n\n".join(filter(None, blocks)))
    if not (events or loose):
        raise click.ClickException(
            f"nothing in the last {settings.store.retention_days} days matches; "
            "a row below its source's `top`, if that is set, is not recorded"
        )


def _told(settings: Settings, history: EventHistory) -> Iterator[str]:

    event, category = history.event, history.category
    yield click.style(event.lead.title, bold=True)
    yield f"event {event.id}, " + (
        f"{category.name} by {category.reason}" if category else "no category"
    )
    yield str(history.basis)
    if event.development:
        yield f"a follow-up: {event.development}"
    evidence = dict.fromkeys(
        snippet for status in history.channels for snippet in status.writing.evidence
    )
    sections = {
        "Items": [line for mention in event.mentions for line in _listed(settings, mention)],
        "Decisions": list(_decided(history.decisions)),
        "Evidence": [
            f"{snippet.site}: {snippet.text[:200]}\n  {snippet.url}" for snippet in evidence
        ],
        "Model": [describe(call) for call in history.calls],
        **{
            f"In {status.work.channel}: {status.work.state}": _posted(status)
            for status in history.channels
        },
    }
    for heading, lines in sections.items():
        if lines:
            yield heading
            yield from (f"  {line}" for text in lines for line in text.splitlines())


def _listed(settings: Settings, mention: Mention) -> Iterator[str]:
    def local(moment: float) -> str:
        return f"{datetime.fromtimestamp(moment, settings.zone):%m-%d %H:%M}"

    yield f"[{mention.source}] {mention.title}"
    ranks = " → ".join(f"#{rank} {local(at)}" for at, rank in mention.ranks)
    yield f"  first seen {local(mention.first_seen)}" + f"; {ranks}" * bool(ranks)
    if mention.joined:
        score = f" (score {mention.similarity:.2f})" if mention.similarity else ""
        yield f"  merged: {mention.joined}{score}"


def _decided(decisions: Iterable[Decision]) -> Iterator[str]:
    for d in decisions:
        at, place = d.at[5:16].replace("T", " "), f" in {d.channel}" if d.channel else ""
        yield f"{at} {d.outcome}{place}: [{d.source}] {d.title}"
        yield from (f"  {line}" for line in _explained(d.reason))


def _explained(reason: Text) -> list[str]:
    told = explained(reason)
    lines = [told.sentence, told.next_step and f"→ {told.next_step}"]
    return [*filter(None, lines), *(f"  {line}" for line in told.arithmetic)]


def _posted(status: ChannelStatus) -> list[str]:

    if not status.work.message:
        return _explained(status.work.reason) or ["it waits for the next pass"]
    return [as_text(lay_out(status.message)), status.url]
