"""An event and what was written about it, as a channel's message."""

from collections.abc import Iterable
from dataclasses import replace

from channels.message import Link, Message
from scrapers.text import one_line
from service.context.view import View
from service.events.footer import listings_of
from service.search.hit import SNIPPET_LENGTH
from service.store.briefs import Writing
from service.store.events import Event


def compose(view: View, event: Event, writing: Writing, language: str) -> Message:
    settings, category = view.settings, view.category(event)
    lead, brief = event.lead, writing.brief
    own_link = Link(settings.source_label(lead.source, language), lead.url)
    links = [Link(snippet.site, snippet.url) for snippet in writing.evidence]
    message = Message(
        headline=lead.title,
        language=language,
        listings=listings_of(settings, event, language),
        tag=category.name if category else "",
    )
    if not links:
        return replace(message, no_background=True, sources=_distinct([own_link]))
    # A subscriber wants the entry itself, whatever was cited.
    entry = [
        Link(settings.source_label(mention.source, language), mention.url)
        for mention in event.mentions
        if mention.subscription
    ][:1]
    if not brief:
        quote = writing.evidence[0]
        sources = _distinct([links[0], *entry])
        return replace(
            message,
            quote=one_line(quote.text, SNIPPET_LENGTH),
            quoted_from=quote.site,
            sources=sources,
        )
    cited = (links[number - 1] for number in brief.sources)
    return replace(
        message,
        summary=one_line(brief.summary),
        why=one_line(brief.why),
        points=tuple(filter(None, map(one_line, brief.points))),
        sources=_distinct([*cited, *entry]),
    )


def _distinct(links: Iterable[Link]) -> tuple[Link, ...]:
    return tuple({link.url: link for link in links if link.url}.values())
