"""A digest's page."""

from flask import Response
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import NotFound

from channels.markdown import to_markdown
from service.console.blueprint import console, current_view, page
from service.context.view import View
from service.stages.digest.release import deliveries
from service.store.digests import EDITIONS, Edition, edition_id
from service.store.events import stored_event


@console.get("/digests/<path:name>/<date>")
def digest(name: str, date: str) -> ResponseReturnValue:
    view = current_view()
    edition = _edition(view, name, date.removesuffix(".md"))
    if date.endswith(".md") and edition.message:
        saved_as = {"Content-Disposition": f"attachment; filename=digest-{edition.date}.md"}
        return Response(to_markdown(edition.message), mimetype="text/markdown", headers=saved_as)
    configured = [digest for digest in view.settings.digests if digest.name == name]
    works = deliveries(view, configured[0], edition) if configured else {}
    sent = [work for work in works.values() if work]
    return page("digest", edition=edition, works=sent, stored_event=stored_event)


def _edition(view: View, name: str, date: str) -> Edition:
    if edition := EDITIONS.get(view.store, edition_id(name, date)):
        return edition
    raise NotFound("There is no such digest.")
