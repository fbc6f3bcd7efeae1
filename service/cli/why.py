import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import click

from channels.layout import as_text, lay_out
from service.cli.shared import (
    BadConfiguration,
    Refusal,
    configure,
    json_option,
    print_json,
    store_faults,
)
from service.common.reasons import Text, explained, phrase, similarity, worded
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
        raise BadConfiguration(phrase("TEXT: give a part of a title, or an event's id"))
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
        teller = _Teller(settings)
        blocks = [
            *("\n".join(teller.told(history)) for history in histories),
            "\n".join(teller.decided(loose)),
        ]
        if more := len(events) - len(histories):
            blocks.append(
                teller.tell("{n} older events match too: give more of the title.", n=more)
            )
        click.echo("\n\n".join(filter(None, blocks)))
    if not (events or loose):
        template = (
            "nothing in the last {n} days matches; "
            "a row below its source's `top`, if that is set, is not recorded"
        )
        raise Refusal(phrase(template, n=settings.store.retention_days))


@dataclass(frozen=True)
class _Teller:
    settings: Settings

    def tell(self, template: str, /, **values: Any) -> str:
        return worded(phrase(template, **values), self.settings.language)

    def told(self, history: EventHistory) -> Iterator[str]:
        event, tell = history.event, self.tell
        yield click.style(event.lead.title, bold=True)
        if category := history.category:
            template = "event {id}, {category} by {sign}"
            yield tell(template, id=event.id, category=category.name, sign=category.reason)
        else:
            yield tell("event {id}, no category", id=event.id)
        if event.development:
            yield tell("a follow-up: {news}", news=event.development)
        yield from self._explained(history.basis)
        evidence = dict.fromkeys(
            snippet for status in history.channels for snippet in status.writing.evidence
        )
        sections = {
            tell("Items"): [line for mention in event.mentions for line in self._listed(mention)],
            tell("Decisions"): list(self.decided(history.decisions)),
            tell("Evidence"): [
                f"{snippet.site}: {snippet.text[:200]}\n  {snippet.url}" for snippet in evidence
            ],
            tell("Model"): [worded(describe(c), self.settings.language) for c in history.calls],
        }
        for status in history.channels:
            heading = tell("In {name}: {state}", name=status.work.channel, state=status.work.state)
            sections[heading] = self._posted(status)
        for heading, lines in sections.items():
            if lines:
                yield heading
                yield from (f"  {line}" for text in lines for line in text.splitlines())

    def decided(self, decisions: Iterable[Decision]) -> Iterator[str]:
        for d in decisions:
            template = "{at} {outcome} in {name}: {item}" if d.channel else "{at} {outcome}: {item}"
            at, item = d.at[5:16].replace("T", " "), f"[{d.source}] {d.title}"
            yield self.tell(template, at=at, outcome=d.outcome, name=d.channel, item=item)
            yield from (f"  {line}" for line in self._explained(d.reason))

    def _listed(self, mention: Mention) -> Iterator[str]:
        def local(moment: float) -> str:
            return f"{datetime.fromtimestamp(moment, self.settings.zone):%m-%d %H:%M}"

        yield f"[{mention.source}] {mention.title}"
        ranks = " → ".join(f"#{rank} {local(at)}" for at, rank in mention.ranks)
        template = "first seen {at}; {ranks}" if ranks else "first seen {at}"
        yield "  " + self.tell(template, at=local(mention.first_seen), ranks=ranks)
        if mention.joined:
            yield "  " + self.tell("merged: {reason}", reason=mention.joined)
            if mention.similarity:
                yield "    " + worded(similarity(mention.similarity), self.settings.language)

    def _posted(self, status: ChannelStatus) -> list[str]:
        if not status.work.message:
            return self._explained(status.work.reason or phrase("it waits for the next pass"))
        return [as_text(lay_out(status.message)), status.url]

    def _explained(self, reason: Text) -> list[str]:
        told = explained(reason, self.settings.language)
        lines = [told.sentence, told.next_step and f"→ {told.next_step}"]
        return [*filter(None, lines), *(f"  {line}" for line in told.arithmetic)]
