"""Takes a story out of an edition that is not released, at once and with no model."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress, count

from channels.message import Section
from service.common.reasons import Text
from service.stages.digest.entries import key_points
from service.store.digests import Edition


def take_out(edition: Edition, event_id: str, why: Text) -> Edition:
    stays = [item.event != event_id for item in edition.items]
    items = tuple(item for item in edition.items if item.event != event_id)
    message = edition.message and replace(
        edition.message,
        # A model's points do not say which story each is about.
        points=key_points(items, {}, edition.message.language),
        sections=tuple(_without(edition.message.sections, edition.order.index(event_id) + 1)),
    )
    return replace(
        edition,
        candidates=tuple(
            replace(one, left_out=why) if one.event == event_id else one
            for one in edition.candidates
        ),
        items=items,
        plan=edition.plan and tuple(compress(edition.plan, stays)),
        order=tuple(event for event in edition.order if event != event_id),
        message=message,
    )


def _without(sections: Sequence[Section], gone: int) -> Iterator[Section]:
    """Without the entry at that place, counted from 1, and the sentences that cite it."""
    places = count(1)
    for section in sections:
        entries = tuple(
            replace(entry, number=entry.number and place - (place > gone))
            for entry, place in zip(section.entries, places, strict=False)
            if place != gone
        )
        overview = tuple(
            replace(sentence, cites=tuple(n - (n > gone) for n in sentence.cites))
            for sentence in section.overview
            if gone not in sentence.cites
        )
        if entries:
            yield replace(section, entries=entries, overview=overview)
