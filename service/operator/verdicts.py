"""The operator's word on a story: post it, dismiss it, or take a dismissal back."""

from collections.abc import Callable
from dataclasses import replace

from service.common.reasons import Reason
from service.context.run import Pass
from service.operator.corrections import AlreadyDone, CorrectionError, event_named, works_of
from service.operator.drafts import follow_in_editions
from service.stages.select.dismissals import (
    dismissed_in,
    end_dismissed,
    is_dismissed,
    mark_of,
    unmarked_dismissals,
)
from service.store.events import EVENTS, EVERYWHERE, Event, whole_story
from service.store.outbox import State, Work, rebatching


def post_anyway(run: Pass, event_id: str, channel: str, seen: str = "") -> None:
    """Past the filter, the floor, the budget and quiet hours.

    `seen` is the `Work.attempt` on the operator's page: a second tap must not answer what became
    of the first.
    """
    event = correctable(run, event_id)
    shown = _work_in(run, event, channel)
    work, is_seen = shown.before_dismissal or shown, seen == shown.attempt
    if shown.state == State.DISMISSED and seen and not is_seen:
        raise CorrectionError("it was dismissed since that page was loaded")
    if work.state == State.UNKNOWN or (work.state == State.FAILED and work.post_ids):
        if work is not shown or (not is_seen and (seen or work.forced)):
            raise AlreadyDone("it was sent already, and may have arrived")
    elif not work.is_open:
        raise AlreadyDone("it was posted already")
    elif shown.forced and shown.state in (State.PENDING, State.WRITTEN):
        raise AlreadyDone("it is on its way already")
    _lift(run, event, channel)
    posts = tuple(part for part in work.before_merge if part.has_left)
    forced = replace(work.afresh(run.now), forced=True, before_merge=posts)
    reason = Reason("forced", "the operator chose to post it anyway")
    run.commit(
        [*run.saving(forced), *rebatching(run.store, [(work, "")], run.settings.retention_seconds)],
        [run.decision(channel, event, "approved", reason)],
    )


def dismiss(run: Pass, event_id: str, channel: str = "") -> None:
    """With its whole story, however that grows; in every channel, unless one is named."""
    event = correctable(run, event_id)
    works = [_work_in(run, event, channel)] if channel else list(works_of(run, event.id).values())
    if works and not any(work.is_open for work in works):
        template = "“{title}” has gone out already, so it is too late to dismiss it"
        raise CorrectionError(template, title=event.lead.title)
    mark = mark_of(run, channel) or EVERYWHERE
    was_dismissed = dismissed_in(run, event) & {mark, EVERYWHERE}
    # Even so, as it may have gained items since.
    _remark(run, whole_story(run.store, event), lambda marks: marks | {mark})
    follow_dismissals(run, event.id)
    if was_dismissed:
        raise AlreadyDone("it was dismissed already")


def restore(run: Pass, event_id: str, channel: str = "") -> None:
    """Each event of the story is again what it was before its dismissal.

    With `EVERYWHERE` as the channel, its dismissals in single channels stay.
    """
    event = correctable(run, event_id)
    if not _lift(run, event, channel):
        raise AlreadyDone("it is not dismissed any more")


def correctable(run: Pass, event_id: str) -> Event:
    """The event, once any dismissal by release 67734d6 in its story has marked its items."""
    story = whole_story(run.store, event_named(run, event_id))
    for work in unmarked_dismissals(run, story):
        before = replace(work, state=State.UNKNOWN) if work.doubts else work.afresh(work.since)
        _remark(run, [event_named(run, work.event)], {mark_of(run, work.channel)}.union)
        run.commit(run.saving(replace(work, before_dismissal=before)))
    return event_named(run, event_id)


def follow_dismissals(run: Pass, event_id: str) -> None:
    """Bring the story's work, and the drafts, into line with the marks on its items."""
    reason = Reason("restored", "the operator took its dismissal back")
    story = whole_story(run.store, event_named(run, event_id))
    follow_in_editions(run, story)
    for event in story:
        for work in works_of(run, event.id).values():
            if is_dismissed(run, event, work.channel):
                if work.is_open and work.state != State.DISMISSED:
                    end_dismissed(run, [(work, event)])
            elif work.before_dismissal:
                # The channel may have been renamed since.
                before = replace(work.before_dismissal, channel=work.channel)
                outcome = "held" if before.state == State.PENDING else before.state.value
                run.commit(run.saving(before), [run.decision(work.channel, event, outcome, reason)])


def _lift(run: Pass, event: Event, channel: str) -> bool:
    """Whether there was a dismissal to lift."""
    if not (is_dismissed(run, event, channel) if channel else dismissed_in(run, event)):
        return False
    others = {mark_of(run, c.name) for c in run.settings.channels if channel not in ("", c.name)}

    def lifted(marks: set[str]) -> set[str]:
        return others if EVERYWHERE in marks and channel != EVERYWHERE else marks & others

    _remark(run, whole_story(run.store, event), lifted)
    follow_dismissals(run, event.id)
    return True


def _remark(run: Pass, events: list[Event], change: Callable[[set[str]], set[str]]) -> None:
    def remarked(event: Event) -> Event:
        mentions = (
            replace(mention, dismissed_in=tuple(sorted(change(set(mention.dismissed_in)))))
            for mention in event.mentions
        )
        return replace(event, mentions=tuple(mentions))

    run.commit(EVENTS.put(e.id, remarked(e), run.settings.retention_seconds) for e in events)


def _work_in(run: Pass, event: Event, channel: str) -> Work:
    if work := works_of(run, event.id).get(channel):
        return work
    raise CorrectionError("no channel named {channel} reads it", channel=channel)
