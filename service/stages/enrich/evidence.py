"""What an event's own items and the hits about it give as evidence."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from functools import reduce

from channels.message import Link
from scrapers.text import one_line
from service.context.jobs import Job
from service.context.view import View
from service.search.hit import ARTICLE_LENGTH, SNIPPET_LENGTH, TITLE_LENGTH
from service.search.prose import substance
from service.search.sifting import extended, fitted, is_enough, is_same_page, sifted
from service.stages.enrich.own_story import on_topic, own_text
from service.stages.enrich.rows import link_of
from service.store.events import Event, Mention
from service.store.evidence import Snippet

_SNIPPETS_KEPT = 5
# Lists describe an event much alike, so some places are kept for search.
_OWN_AHEAD_OF_HITS = 3


def evidence_for(view: View, job: Job, hits: Sequence[Snippet], language: str) -> list[Snippet]:
    """The best first, without repeats, and short enough for a small model's window."""
    titles = job.event.titles
    event = job.event
    hits = _said((_on_topic(event, hit) for hit in hits), titles)
    mentions = (replace(m, description=own_text(event, m)) for m in event.mentions)
    pages: list[Snippet] = []
    leads: list[Snippet] = []
    for mention in sorted(mentions, key=_is_full, reverse=True):
        own = _own(view, mention, language)
        read = [hit for hit in hits if is_same_page(mention.text_url, hit.url)]
        if read and link_of(view, mention, language) == Link(own.site, own.url):
            pages.append(reduce(_continued, read, own))
        else:
            pages += read
            (pages if _is_full(mention) else leads).append(own)
    owned = _said([*pages, *leads], titles)
    ahead = sifted(owned)[:_OWN_AHEAD_OF_HITS]
    rest = [snippet for snippet in sifted([*ahead, *hits, *owned]) if snippet not in ahead]
    return _said(fitted([*ahead, *rest][:_SNIPPETS_KEPT]), titles)


def has_full_text(event: Event) -> bool:
    """It needs no research."""
    return any(
        _is_full(replace(mention, description=own_text(event, mention)))
        for mention in filter(_is_full, event.mentions)
    )


def _is_full(mention: Mention) -> bool:
    """A hot list's long text is an asker's or a poster's, and still wants a source."""
    return mention.subscription and is_enough(mention.description)


def _on_topic(event: Event, hit: Snippet) -> Snippet:
    """A roundup's page has all its stories."""
    entries = (m for m in event.mentions if m.subscription and is_same_page(m.text_url, hit.url))
    entry = next(entries, None)
    return replace(hit, text=on_topic(event, entry, hit.text)) if entry else hit


def _own(view: View, mention: Mention, language: str) -> Snippet:
    length = ARTICLE_LENGTH if mention.subscription else SNIPPET_LENGTH
    at = mention.published
    return Snippet(
        title=one_line(mention.title, TITLE_LENGTH),
        text=substance(one_line(mention.description, length), [mention.title]),
        url=mention.discussion_url or mention.url,
        site=view.settings.source_label(mention.source, language),
        published=datetime.fromtimestamp(at, view.settings.zone).date() if at else None,
    )


def _continued(own: Snippet, page: Snippet) -> Snippet:
    return replace(extended(own, page.text), published=own.published or page.published)


def _said(snippets: Iterable[Snippet], titles: Sequence[str]) -> list[Snippet]:
    return [replace(s, text=text) for s in snippets if (text := substance(s.text, titles))]
