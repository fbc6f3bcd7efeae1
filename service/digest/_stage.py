"""The digest stage of a pass: goes on with what is unfinished, and begins what is due."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from service.config._digests import DigestSettings
from service.delivery._stage import deliver
from service.digest._candidates import gather
from service.digest._edition import advance
from service.digest._release import release
from service.digest._schedule import last_due, window
from service.pipeline._pass import Pass
from service.store._digests import EDITIONS, Edition, Stage, edition_id, save_edition
from service.store._table import Table


@dataclass(frozen=True)
class _Passes:
    first: float
    last: float


_PASSES = Table("passes", _Passes)


def digest_if_due(run: Pass, asked: tuple[DigestSettings, date] | None = None) -> None:
    passes = _PASSES.get(run.store, "span") or _Passes(run.now, run.now)
    has_released = False
    for digest, edition in _wanted(run, passes, asked):
        if edition.stage == Stage.WRITING:
            edition = advance(run, digest, edition)
        has_released |= _hand_on(run, digest, edition)
    run.commit(
        [_PASSES.put("span", _Passes(passes.first, run.now), run.settings.retention_seconds)]
    )
    if has_released:
        if run.dry_run:
            run.posts.clear()  # nothing left its queue, so all of it is shown again
        deliver(run)


def begin(run: Pass, digest: DigestSettings, day: date) -> Edition:
    """From its anchor time, or over the window that it had if it was made before."""
    earlier = EDITIONS.get(run.store, edition_id(digest.name, day))
    span = (earlier.start, earlier.end) if earlier else window(digest, day, run.settings.zone)
    return gather(run, digest, day, *span)


def _wanted(
    run: Pass, passes: _Passes, asked: tuple[DigestSettings, date] | None
) -> Iterator[tuple[DigestSettings, Edition]]:
    for digest in run.settings.digests:
        # Of the days that were missed only the last is made, and a new store owes none.
        day = last_due(digest, run.local_time)
        start, end = window(digest, day, run.settings.zone)
        days = [day - timedelta(days=1), day, run.local_time.date()]
        stored = EDITIONS.load(run.store, (edition_id(digest.name, other) for other in days))
        yield from ((digest, e) for e in stored.values() if e.stage == Stage.WRITING)
        if edition_id(digest.name, day) not in stored and passes.first < end:
            if passes.last <= start:  # no pass ran in its window: take in both sides of the gap
                start, end = passes.last - (end - start), run.now
            yield digest, gather(run, digest, day, start, end)
    if asked and not EDITIONS.get(run.store, edition_id(asked[0].name, asked[1])):
        yield asked[0], begin(run, *asked)


def _hand_on(run: Pass, digest: DigestSettings, edition: Edition) -> bool:
    """Whether there is something to send now."""
    name = f"digest {digest.name} of {edition.date}"
    if not edition.message:
        run.problem(f"{name}: it is still being written")
    elif edition.message.is_partial:
        run.problem(f"{name}: parts of it could not be written")
    if edition.message and not (digest.needs_approval and edition.items):
        return bool(release(run, digest, edition).items)
    run.commit(save_edition(edition, run.settings.retention_seconds))
    if edition.message:
        command = shlex.join(["hotbrief", "digest", "--name", digest.name, "--date", edition.date])
        run.news.append(("draft", f"{command} [--send]"))
    return False
