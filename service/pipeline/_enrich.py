"""Finds evidence for the selected events: their own text, then search hits."""

from collections.abc import Sequence
from dataclasses import dataclass

from scrapers._text import one_line
from service._parallel import in_parallel
from service._titles import is_bare, normalise
from service.pipeline._pass import Pass
from service.pipeline._queue import Job
from service.search._chain import find
from service.search._hit import SNIPPET_LENGTH, Snippet
from service.store._table import Table, fingerprint

_SHARE_OF_PASS = 0.55
_WORKERS = 10
_CACHE_SECONDS = 6 * 3600
_SNIPPETS_KEPT = 5


@dataclass(frozen=True)
class _Found:
    hits: tuple[Snippet, ...]


_SEARCHES = Table("search", _Found)


def enrich(run: Pass, jobs: Sequence[Job]) -> dict[str, list[Snippet]]:
    """The hits for each job's work id. A job whose search ran out of time is left out."""
    unsearched: dict[str, list[Snippet]] = {
        job.work.id: []
        for job in jobs
        if not run.services.engines
        or (job.event.lead.subscription and is_bare(job.event.lead.title))
    }
    jobs = [job for job in jobs if job.work.id not in unsearched]
    titles = {_query_id(job): job.event.lead.title for job in jobs}
    found = _SEARCHES.load(run.store, titles)
    deadline = run.deadline(_SHARE_OF_PASS)

    def search(query_id: str) -> list[Snippet] | None:
        return find(run.services.engines, titles[query_id], deadline, run.problem)

    missing = [query_id for query_id in titles if query_id not in found]
    for query_id, hits in in_parallel(search, missing, _WORKERS, deadline):
        found[query_id] = _Found(tuple(hits or ())[:_SNIPPETS_KEPT])
        if hits is not None:
            run.commit([_SEARCHES.put(query_id, found[query_id], _CACHE_SECONDS)])
    return unsearched | {
        job.work.id: list(found[_query_id(job)].hits) for job in jobs if _query_id(job) in found
    }


def evidence_for(run: Pass, job: Job, hits: Sequence[Snippet], language: str) -> list[Snippet]:
    """The best first, without repeats."""
    own = [
        Snippet(
            title=mention.title,
            text=one_line(mention.description, SNIPPET_LENGTH),
            url=mention.url,
            site=run.settings.source_label(mention.source, language),
        )
        for mention in job.event.mentions
        if mention.description and normalise(mention.description) != normalise(mention.title)
    ]
    evidence: list[Snippet] = []
    for snippet in (*own, *hits):
        if not any(snippet.url == kept.url or snippet.text == kept.text for kept in evidence):
            evidence.append(snippet)
    return evidence[:_SNIPPETS_KEPT]


def _query_id(job: Job) -> str:
    return fingerprint(normalise(job.event.lead.title))
