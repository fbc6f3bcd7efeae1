"""An event and what was written about it, as a channel's message."""

from collections.abc import Iterable
from dataclasses import replace

from channels.message import Link, Message
from scrapers.text import one_line
from service.context.view import View
from service.events.footer import listings_of
from service.events.headline import reads_well
from service.search.prose import quotation
from service.stages.enrich.rows import link_of
from service.stages.write.article_link import first_article
from service.store.briefs import Writing
from service.store.events import Event

_LINKS_SHOWN = 3


def compose(view: View, event: Event, writing: Writing, language: str) -> Message:
    message = _worded(view, event, writing, language)
    discussions = {mention.discussion_url for mention in event.mentions}
    return replace(message, article_url=first_article(message.sources, discussions))


def _worded(view: View, event: Event, writing: Writing, language: str) -> Message:
    settings, category = view.settings, view.category(event)
    lead, brief = event.lead, writing.brief
    own_link = link_of(view, lead, language)
    links = [Link(snippet.site, snippet.url) for snippet in writing.evidence]
    message = Message(
        headline=lead.title,
        language=language,
        listings=listings_of(settings, event, language),
        tag=category.name if category else "",
    )
    if not links:
        is_searched = bool(view.services.engines)
        return replace(message, no_background=is_searched, sources=_distinct([own_link]))
    entry = [link_of(view, event.entry, language)] if event.entry else []
    if not brief:
        if not (found := quotation(writing.evidence, event.titles)):
            return replace(message, sources=_distinct(entry or [own_link]))
        link, quote = links[found[0]], found[1]
        sources = _distinct([link, *entry])
        return replace(message, quote=quote, quoted_from=link.label, sources=sources)
    cited = (links[number - 1] for number in brief.sources)
    if brief.headline not in ("", lead.title) and not reads_well(lead.title, language):
        message = replace(message, headline=one_line(brief.headline), original_title=lead.title)
    return replace(
        message,
        summary=one_line(brief.summary),
        why=one_line(brief.why),
        points=tuple(filter(None, map(one_line, brief.points))),
        sources=_distinct([*cited, *entry]),
    )


def _distinct(links: Iterable[Link]) -> tuple[Link, ...]:
    return tuple({link.url: link for link in links if link.url}.values())[:_LINKS_SHOWN]
