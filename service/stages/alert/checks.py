"""What one pass shows about each subject. A subject that it did not try is left as it was."""

from collections.abc import Iterator

from service.common.reasons import Reason
from service.config.channels import ChannelSettings
from service.context.log import CONFIGURATION, PASSES, SEARCH, channel_subject
from service.context.run import Pass
from service.sources.fixes import fault_of
from service.stages.alert.state import AlertState, Check
from service.stages.alert.subjects import is_configured
from service.store.outbox import State, posts_key, unfinished_work
from service.store.pause import Pause, pause_in
from service.store.sources import HEALTH, health_id

_ON_ITS_WAY = (State.WRITTEN, State.DOUBTED)


def own_checks(run: Pass) -> Iterator[Check]:
    """What the stages noted."""
    alerts = run.settings.alerts
    if not run.log.failure:
        # One stop is a restart; but a scheduler's time limit may stop every pass.
        stopped = Reason("stopped", "stopped by a signal") if run.stop.is_set() else ""
        yield Check(PASSES, stopped, alerts.after_failures)
    yield Check(CONFIGURATION, run.services.bad_edit or "", tells_each=True)
    for subject, fault in (run.log.checks | run.models.checks).items():
        passes = 1 if subject in run.log.urgent else alerts.after_failures
        only_degrades = subject == SEARCH or subject in run.models.checks
        yield Check(subject, fault, passes, alerts.degraded_hours * only_degrades)


def stored_checks(run: Pass, state: AlertState) -> Iterator[Check]:
    """What the store shows. A fault that explains another keeps that one quiet."""
    if run.log.checks.get(PASSES) or run.stop.is_set():
        return
    state.troubles = {
        name: t for name, t in state.troubles.items() if is_configured(run.settings, name)
    }
    yield from _sources(run)
    state.last_posts = {c.name: _last_post(run, state, c) for c in run.settings.channels}
    alerts, pause = run.settings.alerts, pause_in(run.store)
    for channel in () if pause.is_on else run.settings.channels:
        own, backlog = state.troubles.get(channel_subject(channel.name)), _backlog(run, channel)
        if own and own.told_at is not None:
            continue
        last_post, stuck = state.last_posts[channel.name], state.troubles.get(backlog.subject)
        # A backlog that has only expired has not recovered.
        if backlog.fault or not stuck or last_post > stuck.since:
            yield from _unless_excused(run, channel, backlog, pause, alerts.backlog_hours)
        silence = _silence(run, channel, last_post)
        yield from _unless_excused(run, channel, silence, pause, alerts.silent_hours)


def _unless_excused(
    run: Pass, channel: ChannelSettings, check: Check, ended: Pause, hours: float
) -> Iterator[Check]:
    """After a pause, a channel has its whole time again to catch up."""
    has_ended = 0 < ended.since <= run.now
    is_catching_up = has_ended and channel.quiet.hours_since(ended.since, run.local_time) <= hours
    if not (check.fault and is_catching_up):
        yield check


def _sources(run: Pass) -> Iterator[Check]:
    alerts, names = run.settings.alerts, {health_id(s): s.name for s in run.settings.sources}
    for key, health in HEALTH.load(run.store, names).items():
        fault = fault_of(health.last_error) if health.failures else ""
        yield Check(f"source {names[key]}", fault, alerts.after_failures, alerts.source_down_hours)


def _last_post(run: Pass, state: AlertState, channel: ChannelSettings) -> float:
    known = min(state.last_posts.get(channel.name, run.now), run.now)  # if the clock went back
    posts = run.store.members(posts_key(channel.name), known, run.services.clock())
    return max((at for _, at in posts), default=known)


def _backlog(run: Pass, channel: ChannelSettings) -> Check:
    limit = run.settings.alerts.backlog_hours
    stuck = [
        work
        for work in unfinished_work(run.store, channel.name)
        if work.state in _ON_ITS_WAY
        and 0 < limit < channel.quiet.hours_since(work.written_at or work.since, run.local_time)
    ]
    template = "{n} written over {hours:g} hours ago, and not sent: {why}"
    fault = stuck and Reason("backlog", template, n=len(stuck), hours=limit, why=stuck[0].reason)
    return Check(f"backlog of {channel.name}", fault or "")


def _silence(run: Pass, channel: ChannelSettings, last_post: float) -> Check:
    hours = channel.quiet.hours_since(last_post, run.local_time)
    template = "none for {hours:.0f} hours; `hotbrief events` shows what was held or filtered"
    # A watched word may be on no list for weeks.
    is_silent = 0 < run.settings.alerts.silent_hours < hours and not channel.watch_only
    fault = Reason("silent", template, hours=hours) if is_silent else ""
    return Check(f"posts in {channel.name}", fault)
