"""Enrich and write alone, for one title. Nothing is stored or sent."""

import threading
import uuid
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager

from channels._message import Message
from service.common._timing import OutOfTime
from service.context._jobs import Job
from service.context._run import Pass
from service.context._wiring import Services
from service.stages.enrich._stage import enrich, evidence_for
from service.stages.write._briefing import write_up
from service.stages.write._compose import compose
from service.store._briefs import Writing
from service.store._events import Event, Mention
from service.store._lease import LEASE_KEY
from service.store._outbox import Work
from service.store._protocol import Claim
from service.store._sqlite import SqliteStore


@contextmanager
def scratch_pass(services: Services) -> Iterator[Pass]:
    """In a store of its own, so that no cache or rest hides how things work now."""
    lease = Claim(LEASE_KEY, str(uuid.uuid4()), int(2 * services.settings.pass_seconds) + 1)
    with closing(SqliteStore(None, "", services.clock)) as store:
        store.commit([lease])
        yield Pass(services, store, lease, True, threading.Event())


def invented_event(titles: Iterable[str], now: float) -> Event:
    mentions = (Mention(source="", title=t, url="", keys=(t,), first_seen=now) for t in titles)
    return Event(id="trial", mentions=tuple(mentions))


def try_brief(services: Services, title: str, language: str) -> tuple[Pass, Writing, Message]:
    with scratch_pass(services) as run:
        event, channel = invented_event([title], run.now), run.settings.channels[0]
        job = Job(channel, Work(channel=channel.name, event=event.id, since=run.now), event)
        evidence = evidence_for(run, job, enrich(run, [job]).get(job.work.id, ()), language)
        try:
            writing = write_up(run, event, evidence, language, run.deadline(1))
        except OutOfTime:
            run.problem("the model did not finish within `pass_seconds`")
            writing = Writing(tuple(evidence))
    return run, writing, compose(run, event, writing, language)
