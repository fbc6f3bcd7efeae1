"""Finds evidence for the selected events: their own text, search hits, then articles."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from scrapers.text import one_line
from service.common.titles import is_bare, normalise
from service.context.jobs import Job
from service.context.run import Pass
from service.context.view import View
from service.search.article import Article
from service.search.dates import earliest
from service.search.hit import ARTICLE_LENGTH, SNIPPET_LENGTH, TITLE_LENGTH
from service.search.query import Query, is_about, query_for
from service.search.sifting import extended, fitted, is_enough, is_same_page, sifted
from service.stages.enrich.articles import read_articles
from service.stages.enrich.searching import search
from service.store.events import Event, Mention
from service.store.evidence import Snippet

_SHARE_OF_PASS = 0.55
_SNIPPETS_KEPT = 5
# Lists describe an event much alike, so some places are kept for search.
_OWN_AHEAD_OF_HITS = 3
_ARTICLES_PER_EVENT = 2


def enrich(run: Pass, jobs: Sequence[Job]) -> dict[str, list[Snippet]]:
    """The hits for each job's work id. A job whose search ran out of time is left out."""
    deadline = run.deadline(_SHARE_OF_PASS)
    lacking = [job for job in jobs if not any(map(_is_full_text, job.event.mentions))]
    queries = _queries(run, lacking)
    found = search(run, queries, deadline) if queries else {}
    ready = [job for job in lacking if job.event.id in found or job.event.id not in queries]
    wishes = (_worth_reading(run, job, found.get(job.event.id, [])) for job in ready)
    articles = read_articles(run, wishes, deadline)

    hits: dict[str, list[Snippet]] = {job.work.id: [] for job in jobs if job not in lacking}
    for job in ready:
        hits[job.work.id] = _entries_read(run, job.event, articles)
        if query := queries.get(job.event.id):
            read = (_with_article(hit, articles, query) for hit in found[job.event.id])
            hits[job.work.id] += filter(query.accepts, read)
    return hits


def evidence_for(view: View, job: Job, hits: Sequence[Snippet], language: str) -> list[Snippet]:
    """The best first, without repeats, and short enough for a small model's window."""
    own = []
    for mention in sorted(job.event.mentions, key=_is_full_text, reverse=True):
        snippet = _own(view, mention, language)
        for hit in hits:
            if (mention.subscription or snippet.text) and is_same_page(mention.url, hit.url):
                snippet = extended(snippet, hit.text)
        if snippet.text:
            own.append(snippet)
    ahead = sifted(own)[:_OWN_AHEAD_OF_HITS]
    rest = [snippet for snippet in sifted([*ahead, *hits, *own]) if snippet not in ahead]
    return fitted([*ahead, *rest][:_SNIPPETS_KEPT])


def _is_full_text(mention: Mention) -> bool:
    """A hot list's long text is an asker's or a poster's, and still wants a source."""
    return mention.subscription and is_enough(mention.description)


def _queries(run: Pass, jobs: Sequence[Job]) -> dict[str, Query]:
    """One for each event, from what all its channels see of it."""
    events: dict[str, Event] = {}
    for job in jobs if run.services.engines else ():
        seen = events.get(job.event.id, job.event).mentions + job.event.mentions
        events[job.event.id] = replace(job.event, mentions=tuple(dict.fromkeys(seen)))
    queries = {name: query_for(event, run.now, run.settings.zone) for name, event in events.items()}
    return {name: query for name, query in queries.items() if query}


def _worth_reading(run: Pass, job: Job, hits: Sequence[Snippet]) -> list[str]:
    """A feed entry's own page, and the first hits' where the evidence is thin."""
    links = [mention.url for mention in job.event.mentions if mention.subscription and mention.url]
    if not is_enough(*(s.text for s in evidence_for(run, job, hits, run.settings.language))):
        links += [hit.url for hit in hits]
    return list(dict.fromkeys(links))[:_ARTICLES_PER_EVENT]


def _entries_read(run: Pass, event: Event, articles: Mapping[str, Article]) -> list[Snippet]:
    """The feed entries' pages, less those that showed a paywall or the like instead."""
    return [
        replace(_own(run, mention, run.settings.language), text=text)
        for mention in event.mentions
        if mention.subscription
        and (text := articles.get(mention.url, Article()).text)
        and (is_bare(mention.title) or is_about(mention.title, text))
    ]


def _with_article(hit: Snippet, articles: Mapping[str, Article], query: Query) -> Snippet:
    article = articles.get(hit.url, Article())
    # The text and the date of a login page say nothing about the hit.
    if not any(is_about(words, article.text) for words in query.wordings):
        return hit
    published = earliest(hit.published, article.published)
    return replace(extended(hit, article.text), published=published)


def _own(view: View, mention: Mention, language: str) -> Snippet:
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
