"""The digest stage of a pass: goes on with what is unfinished, and begins what is due."""

import shlex
from collections.abc import Iterator
from datetime import date, timedelta

from service.common.reasons import Reason, about
from service.config.digests import DigestSettings
from service.context.run import Pass
from service.stages.deliver.stage import deliver
from service.stages.digest.edition import advance
from service.stages.digest.opening import begin, day_to_show, note_pass, owed_day
from service.stages.digest.release import hand_over
from service.store.digests import EDITIONS, Edition, Stage, edition_id, save_edition

Asked = tuple[DigestSettings, date | None]


def digest_if_due(run: Pass, asked: Asked | None = None) -> None:
    if run.is_paused:  # the pass is not noted, so the next digest covers a long pause too
        return
    note_pass(run)
    has_released = False
    for digest, edition in _wanted(run, asked):
        written = advance(run, digest, edition)
        has_released |= not run.is_paused and _hand_on(run, digest, written)
    if has_released:
        if run.dry_run:
            run.log.posts.clear()  # nothing left its queue, so all of it is shown again
        deliver(run)


def _wanted(run: Pass, asked: Asked | None) -> Iterator[tuple[DigestSettings, Edition]]:
    for digest in run.settings.digests:
        days = (run.local_time.date() + timedelta(days=offset) for offset in range(-2, 2))
        stored = EDITIONS.load(run.store, (edition_id(digest.name, day) for day in days))
        for edition in stored.values():
            if edition.stage == Stage.WRITING:
                yield digest, edition
            elif edition.stage == Stage.DRAFT:
                run.log.warnings.append(f"a draft awaits approval: {_approval(edition)}")
        day = owed_day(run, digest)
        if day and edition_id(digest.name, day) not in stored:
            yield digest, begin(run, digest, day, is_due=True)
    if asked:
        digest, day = asked[0], asked[1] or day_to_show(run, asked[0])
        if EDITIONS.get(run.store, edition_id(digest.name, day)):
            return
        if (edition := begin(run, digest, day)).items:
            yield digest, edition
        else:  # not stored, so that it can still be made when it is due
            cause = Reason("empty", "no event in its window passes its filter")
            run.log.problem(about(f"digest {digest.name} of {day}", cause))


def _hand_on(run: Pass, digest: DigestSettings, edition: Edition) -> bool:
    """Whether there is something to send now."""
    name = f"digest {digest.name} of {edition.date}"
    if not edition.message:
        run.log.problem(about(name, Reason("unfinished", "it is still being written")))
    elif edition.message.is_partial:
        run.log.problem(about(name, Reason("partial", "parts of it could not be written")))
    if edition.message and not (digest.needs_approval and edition.items):
        return bool(hand_over(run, digest, edition).items)
    run.commit(save_edition(edition, run.settings.retention_seconds))
    if edition.message:
        ready = Reason(
            "draft",
            "“{title}” awaits your approval",
            fix="approve it on the console, or run `{command}`",
            title=edition.message.headline,
            command=_approval(edition),
        )
        run.log.news.append(("draft", ready))
        run.log.warnings.append(f"a draft awaits approval: {_approval(edition)}")
    return False


def _approval(edition: Edition) -> str:
    command = shlex.join(["hotbrief", "digest", "--name", edition.name, "--date", edition.date])
    return f"{command} [--send]"
