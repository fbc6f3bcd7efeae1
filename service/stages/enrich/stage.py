"""Finds evidence for the selected events: their own text, search hits, then articles."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from service.common.titles import is_bare
from service.context.jobs import Job
from service.context.run import Pass
from service.search.article import Article
from service.search.dates import earliest
from service.search.query import Query, is_about, query_for
from service.search.sifting import extended, is_enough
from service.stages.enrich.articles import read_articles
from service.stages.enrich.evidence import evidence_for, is_full_text, own_snippet
from service.stages.enrich.searching import Findings, search
from service.store.events import Event
from service.store.evidence import Snippet

_SHARE_OF_PASS = 0.55
_ARTICLES_PER_EVENT = 2


def enrich(run: Pass, jobs: Sequence[Job]) -> dict[str, Findings]:
    """By work id. A job whose search ran out of time is left out."""
    deadline = run.deadline(_SHARE_OF_PASS)
    lacking = [job for job in jobs if not any(map(is_full_text, job.event.mentions))]
    queries = _queries(run, lacking)
    found = search(run, queries, deadline) if queries else {}
    ready = [job for job in lacking if job.event.id in found or job.event.id not in queries]
    wishes = (_worth_reading(run, job, found.get(job.event.id, Findings()).hits) for job in ready)
    articles = read_articles(run, wishes, deadline)

    findings = {job.work.id: Findings() for job in jobs if job not in lacking}
    for job in ready:
        searched, hits = (
            found.get(job.event.id, Findings()),
            _entries_read(run, job.event, articles),
        )
        if query := queries.get(job.event.id):
            read = (_with_article(hit, articles, query) for hit in searched.hits)
            hits += filter(query.accepts, read)
        findings[job.work.id] = replace(searched, hits=tuple(hits))
    return findings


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
        replace(own_snippet(run, mention, run.settings.language), text=text)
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
