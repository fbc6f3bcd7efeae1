"""Each channel and digest as a feed: who may read it, and what is in it."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from itertools import islice

from flask import Blueprint, Response, request
from werkzeug.exceptions import BadRequest, NotFound

from service.api.access import check_access
from service.api.syndication import FORMATS, Feed, FeedEntry
from service.context.wiring import Services
from service.pipeline.runner import Runner
from service.store.digests import Stage, days_of, edition_id, editions_at
from service.store.outbox import WORK, posts_key, work_id

_USUAL_LIMIT, _MAX_LIMIT = 50, 500


def feeds(runner: Runner) -> Blueprint:
    blueprint = Blueprint("feeds", __name__)

    @blueprint.get("/feeds/<any(channels, digests):kind>/<path:name>.<any(rss, atom, json):form>")
    def feed(kind: str, name: str, form: str) -> Response:
        services = runner.services
        settings, discreet = services.settings, services.discreet
        check_access(settings.feeds)
        owner = next((owner for owner in getattr(settings, kind) if owner.name == name), None)
        if not owner:
            raise NotFound("There is no such feed.")
        entries = (_posts if kind == "channels" else _editions)(services, name, _limit())
        if settings.feeds.public:  # whoever has the key may need a paid feed's own links
            entries = (replace(entry, message=discreet(entry.message)) for entry in entries)
        language = owner.language or settings.language
        content_type, render = FORMATS[form]
        body = render(
            Feed(f"{kind}/{name}", f"hotbrief · {name}", language, request.base_url, list(entries))
        )
        response = Response(body, content_type=f"{content_type}; charset=utf-8")
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.cache_control.no_cache = True
        response.add_etag()
        return response.make_conditional(request)  # type: ignore[return-value]

    return blueprint


def _limit() -> int:
    text = request.args.get("limit", str(_USUAL_LIMIT))
    if not (text.isdecimal() and len(text) < 10 and int(text)):
        raise BadRequest("limit: write a whole number above 0")
    return min(int(text), _MAX_LIMIT)


def _posts(services: Services, channel: str, limit: int) -> Iterator[FeedEntry]:
    """Newest first. A notice says nothing new, so it is left out."""
    sent = {
        work_id(channel, subject): at
        for subject, at in services.store.members(posts_key(channel))[::-1]
    }
    works = WORK.load(services.store, list(sent)[: 2 * limit]).values()
    for work in [work for work in works if not work.notice][:limit]:
        if message := work.message:
            message = replace(message, headline=work.headline) if work.hit else message
            yield FeedEntry(work.id, datetime.fromtimestamp(sent[work.id], UTC), message)


def _editions(services: Services, name: str, limit: int) -> Iterator[FeedEntry]:
    store = services.store
    for edition in islice(editions_at(Stage.RELEASED, store, name, days_of(store, name)), limit):
        if edition.message:
            at = datetime.fromtimestamp(edition.end, UTC)
            yield FeedEntry(edition_id(name, edition.date), at, edition.message)
