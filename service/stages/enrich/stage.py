"""Finds evidence for the selected events: what their rows point at, then search."""

from collections.abc import Sequence
from dataclasses import replace

from scrapers import Lookup
from service.common.timing import Deadline
from service.context.jobs import Job
from service.context.run import Pass
from service.search.dates import earliest
from service.search.extraction import Article
from service.search.prose import substance
from service.search.query import Query, is_about, query_for
from service.search.sifting import extended, is_enough
from service.stages.enrich.articles import Articles, Wish
from service.stages.enrich.evidence import evidence_for, has_full_text
from service.stages.enrich.rows import snippet_of, wish_for
from service.stages.enrich.searching import Findings, search
from service.store.events import Event, Mention
from service.store.evidence import Snippet

_SHARE_OF_PASS = 0.55
_ARTICLES_PER_EVENT = 2


def enrich(run: Pass, jobs: Sequence[Job], until: Deadline | None = None) -> dict[str, Findings]:
    """By work id. A job whose search ran out of time is left out, unless a row's text was read."""
    deadline, articles = until or run.deadline(_SHARE_OF_PASS), Articles(run)
    lacking = [job for job in jobs if not has_full_text(job.event)]
    queries = _queries(run, lacking)
    # A page that hangs leaves half of the time to search.
    pages = _read_rows(
        run, lacking, articles, deadline.less(deadline.remaining / 2 * bool(queries))
    )
    retried = {job.event.id for job in lacking if job.work.waits or job.work.post_ids}
    found = search(run, queries, deadline, retried) if queries else {}
    hits = {job.work.id: found.get(job.event.id, Findings()).hits for job in lacking}
    wishes = (_worth_reading(run, job, pages[job.work.id], hits[job.work.id]) for job in lacking)
    articles.read(wishes, deadline)

    findings = {job.work.id: Findings() for job in jobs if job not in lacking}
    for job in lacking:
        own, query = pages[job.work.id], queries.get(job.event.id)
        if not query:
            findings[job.work.id] = Findings(tuple(own))
        elif own or job.event.id in found:
            read = (_with_article(hit, articles[hit.url], query) for hit in hits[job.work.id])
            searched = found.get(job.event.id, Findings(search_failed=True))
            findings[job.work.id] = replace(searched, hits=(*own, *filter(query.accepts, read)))
    return findings


def _queries(run: Pass, jobs: Sequence[Job]) -> dict[str, Query]:
    """One for each event, from what all its channels see of it."""
    events: dict[str, Event] = {}
    for job in jobs if run.services.engines else ():
        seen = events.get(job.event.id, job.event).mentions + job.event.mentions
        events[job.event.id] = replace(job.event, mentions=tuple(dict.fromkeys(seen)))
    queries = {name: query_for(event, run.now, run.settings.zone) for name, event in events.items()}
    return {name: query for name, query in queries.items() if query}


def _read_rows(
    run: Pass, jobs: Sequence[Job], articles: Articles, deadline: Deadline
) -> dict[str, list[Snippet]]:
    """By work id, the texts that its rows point at."""
    rows = {job.work.id: _rows_to_read(run, job.event) for job in jobs}
    articles.read(([wish for _, wish in pairs] for pairs in rows.values()), deadline)
    return {
        name: [s for row, wish in pairs if (s := snippet_of(run, row, articles[wish.lookup.url]))]
        for name, pairs in rows.items()
    }


def _rows_to_read(run: Pass, event: Event) -> list[tuple[Mention, Wish]]:
    """A row is there again under each title that it has had."""
    rows = {w.lookup.url: (row, w) for row in event.mentions if (w := wish_for(run, row))}
    return list(rows.values())[:_ARTICLES_PER_EVENT]


def _worth_reading(
    run: Pass, job: Job, pages: Sequence[Snippet], hits: Sequence[Snippet]
) -> list[Wish]:
    """The first hits' pages, where the evidence is thin."""
    evidence = evidence_for(run, job, [*pages, *hits], run.settings.language) if hits else ()
    if is_enough(*(snippet.text for snippet in evidence)):
        return []
    return [
        Wish(Lookup(hit.url), run.settings.articles.proxy) for hit in hits[:_ARTICLES_PER_EVENT]
    ]


def _with_article(hit: Snippet, article: Article, query: Query) -> Snippet:
    # The text and the date of a login page say nothing about the hit.
    if not any(is_about(words, article.text) for words in query.wordings):
        return hit
    whole = replace(hit, text=substance(hit.text, ()))
    published = earliest(hit.published, article.published)
    return replace(extended(whole, article.text), published=published)
