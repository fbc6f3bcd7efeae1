"""The pages of the digests."""

from flask import Response, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import NotFound

from channels.markdown import to_markdown
from service.console import lists
from service.console.blueprint import console, current_view, page
from service.context.view import View
from service.operator.progress import deliveries_of
from service.store.digests import EDITIONS, Edition, edition_id
from service.store.events import stored_event


@console.get("/digests")
def digests() -> str:
    view = current_view()
    listing = lists.digests_page(view, request.args)
    deliveries = {edition.id: deliveries_of(view, edition.id) for edition in listing["rows"]}
    return page("digests", **listing, deliveries=deliveries)


@console.get("/digests/<path:name>/<date>")
def digest(name: str, date: str) -> ResponseReturnValue:
    view = current_view()
    edition = _edition(view, name, date.removesuffix(".md"))
    if date.endswith(".md") and edition.message:
        saved_as = {"Content-Disposition": f"attachment; filename=digest-{edition.date}.md"}
        return Response(to_markdown(edition.message), mimetype="text/markdown", headers=saved_as)
    left_out = [candidate for candidate in edition.candidates if candidate.left_out]
    return page(
        "digest",
        **lists.paged(left_out, request.args),
        edition=edition,
        deliveries=deliveries_of(view, edition.id),
        stored_event=stored_event,
    )


def _edition(view: View, name: str, date: str) -> Edition:
    if edition := EDITIONS.get(view.store, edition_id(name, date)):
        return edition
    raise NotFound
