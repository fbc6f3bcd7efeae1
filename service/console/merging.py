"""The page that leads to a merge."""

from flask import redirect, request, url_for
from flask.typing import ResponseReturnValue

from service.console.blueprint import console, current_view, page
from service.operator.history import find_ids
from service.store.events import EVENTS, surviving_event
from service.store.outbox import work_for

_CHOICES = 20


@console.get("/events/<event_id>/merge")
def merging(event_id: str) -> ResponseReturnValue:
    """The operator finds the other event by its words, and then confirms."""
    view = current_view()
    if not (event := surviving_event(view.store, event_id)):
        return redirect(url_for(".event", event_id=event_id))
    other = surviving_event(view.store, request.args.get("other", ""))
    if other and other.id != event.id:
        names = [channel.name for channel in view.settings.channels]
        works = work_for(view.store, names, [event.id, other.id]).values()
        return page("merging", event=event, other=other, works=list(works))
    words = request.args.get("q", "")[:200]
    found = [choice for choice in find_ids(view, words) if choice != event.id]
    choices = list(EVENTS.load(view.store, found[:_CHOICES]).values())
    return page("merging", event=event, choices=choices, total=len(found))
