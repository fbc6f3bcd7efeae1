"""Has the briefs of some jobs written: side by side, and once for the channels that share one."""

from collections.abc import Mapping, Sequence

from service.common.parallel import in_parallel
from service.common.reasons import Reason
from service.common.timing import OutOfTime
from service.context.jobs import Job
from service.context.run import Pass
from service.models.pace import WRITING_ENDS_BY
from service.search.prose import quotation
from service.stages.enrich.evidence import evidence_for
from service.stages.enrich.searching import Findings
from service.stages.write.briefing import write_up
from service.store.briefs import WRITINGS, Writing, writing_id
from service.store.protocol import StoreError

_WORKERS = 32


def writings_for(
    run: Pass, jobs: Sequence[Job], findings: Mapping[str, Findings]
) -> dict[str, Writing]:
    """By work id. A job for which search or the model ran out of time is left out."""

    def key(job: Job) -> str:
        return writing_id(job.event.id, language_of(run, job), job.unseen_sources)

    def attempt(job: Job) -> Writing:
        plain = unbriefed(run, job, findings)
        try:
            return write_up(run, job.event, plain.evidence, language_of(run, job), deadline)
        except (OutOfTime, StoreError):
            raise
        except Exception as error:  # a bug that one event's text sets off must not hold up the rest
            template, title = "no brief for “{title}”: {why}", job.event.lead.title
            run.log.problem(Reason("no_brief", template, title=title, why=error))
            return plain

    deadline = run.deadline(WRITING_ENDS_BY)
    writings = WRITINGS.load(run.store, map(key, jobs))
    writings = {name: writing for name, writing in writings.items() if writing.drafts}
    ready = {key(job): job for job in jobs if key(job) not in writings and job.work.id in findings}
    for job, writing in in_parallel(attempt, list(ready.values()), _WORKERS, deadline):
        writings[key(job)] = writing
        run.commit([WRITINGS.put(key(job), writing, run.settings.retention_seconds)])
    return {job.work.id: writings[key(job)] for job in jobs if key(job) in writings}


def unbriefed(run: Pass, job: Job, findings: Mapping[str, Findings]) -> Writing:
    """What there is without a model."""
    hits = findings.get(job.work.id, Findings()).hits
    return Writing(tuple(evidence_for(run, job, hits, language_of(run, job))))


def is_bare(job: Job, writing: Writing) -> bool:
    """Its post would be only a headline and a link."""
    return not (writing.brief or quotation(writing.evidence, job.event.titles))


def has_search_failed(job: Job, findings: Mapping[str, Findings]) -> bool:
    """Or run out of time."""
    return job.work.id not in findings or findings[job.work.id].search_failed


def language_of(run: Pass, job: Job) -> str:
    return job.channel.language or run.settings.language
