"""Enrich and write alone, for one title. Nothing is stored or sent."""

import threading
import uuid
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager

from channels.message import Message
from service.common.reasons import Reason
from service.common.timing import OutOfTime
from service.context.jobs import Job
from service.context.run import Pass
from service.context.wiring import Services
from service.stages.enrich.evidence import evidence_for
from service.stages.enrich.searching import Findings
from service.stages.enrich.stage import enrich
from service.stages.write.briefing import write_up
from service.stages.write.compose import compose
from service.store.briefs import Writing
from service.store.events import Event, Mention
from service.store.lease import LEASE_KEY
from service.store.memory import MemoryStore
from service.store.outbox import Work
from service.store.protocol import Claim


@contextmanager
def scratch_pass(services: Services) -> Iterator[Pass]:
    """In a store of its own, so that no cache or rest hides how things work now."""
    lease = Claim(LEASE_KEY, str(uuid.uuid4()), int(2 * services.settings.pass_seconds) + 1)
    with closing(MemoryStore(services.clock)) as store:
        store.commit([lease])
        yield Pass(services, store, lease, True, threading.Event())


def invented_event(titles: Iterable[str], now: float) -> Event:
    mentions = (Mention(source="", title=t, url="", keys=(t,), first_seen=now) for t in titles)
    return Event(id="trial", mentions=tuple(mentions))


def try_brief(services: Services, title: str, language: str) -> tuple[Pass, Writing, Message]:
    with scratch_pass(services) as run:
        event, channel = invented_event([title], run.now), run.settings.channels[0]
        job = Job(channel, Work(channel=channel.name, event=event.id, since=run.now), event)
        evidence = evidence_for(
            run, job, enrich(run, [job]).get(job.work.id, Findings()).hits, language
        )
        try:
            writing = write_up(run, event, evidence, language, run.deadline(1))
        except OutOfTime:
            run.log.problem(Reason("out_of_time", "the model did not finish within `pass_seconds`"))
            writing = Writing(tuple(evidence))
    return run, writing, compose(run, event, writing, language)
