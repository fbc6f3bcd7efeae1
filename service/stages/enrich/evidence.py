"""What an event's own items and the hits about it give as evidence."""

from collections.abc import Sequence
from datetime import datetime

from scrapers.text import one_line
from service.common.titles import normalise
from service.context.jobs import Job
from service.context.view import View
from service.search.hit import ARTICLE_LENGTH, SNIPPET_LENGTH, TITLE_LENGTH
from service.search.sifting import extended, fitted, is_enough, is_same_page, sifted
from service.store.events import Mention
from service.store.evidence import Snippet

_SNIPPETS_KEPT = 5
# Lists describe an event much alike, so some places are kept for search.
_OWN_AHEAD_OF_HITS = 3


def evidence_for(view: View, job: Job, hits: Sequence[Snippet], language: str) -> list[Snippet]:
    """The best first, without repeats, and short enough for a small model's window."""
    own = []
    for mention in sorted(job.event.mentions, key=is_full_text, reverse=True):
        snippet = own_snippet(view, mention, language)
        for hit in hits:
            if (mention.subscription or snippet.text) and is_same_page(mention.url, hit.url):
                snippet = extended(snippet, hit.text)
        if snippet.text:
            own.append(snippet)
    ahead = sifted(own)[:_OWN_AHEAD_OF_HITS]
    rest = [snippet for snippet in sifted([*ahead, *hits, *own]) if snippet not in ahead]
    return fitted([*ahead, *rest][:_SNIPPETS_KEPT])


def is_full_text(mention: Mention) -> bool:
    """A hot list's long text is an asker's or a poster's, and still wants a source."""
    return mention.subscription and is_enough(mention.description)


def own_snippet(view: View, mention: Mention, language: str) -> Snippet:
    is_echo = normalise(mention.description) == normalise(mention.title)
    length = ARTICLE_LENGTH if mention.subscription else SNIPPET_LENGTH
    at = mention.published
    return Snippet(
        title=one_line(mention.title, TITLE_LENGTH),
        text="" if is_echo else one_line(mention.description, length),
        url=mention.url,
        site=view.settings.source_label(mention.source, language),
        published=datetime.fromtimestamp(at, view.settings.zone).date() if at else None,
    )
