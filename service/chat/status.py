"""The answer to /status."""

from collections.abc import Iterator

from service.chat.reply import Reply, local, quoted, saying
from service.common.reasons import Reason, Text, about
from service.context.view import View
from service.stages.alert.drafts import draft_buttons, draft_name, waiting_drafts
from service.stages.alert.overdue import is_overdue
from service.stages.alert.storage import stored_state
from service.stages.alert.subjects import is_configured
from service.store.outbox import State, unfinished_work
from service.store.pause import pause_in
from service.store.reports import REPORT_INDEX, REPORTS, Report, Status

_MOST_OF_A_KIND = 5
_PASS_TEMPLATES = {
    Status.SUCCEEDED: "The last pass, at {at}, went well.",
    Status.PARTIAL: "The last pass, at {at}, had problems.",
    Status.FAILED: "The last pass, at {at}, failed.",
}


def status(view: View) -> Reply:
    started = view.store.members(REPORT_INDEX)
    reports = REPORTS.load(view.store, (pass_id for pass_id, _ in started[::-1][:_MOST_OF_A_KIND]))
    last = next((report for report in reports.values() if report.status != Status.RUNNING), None)
    troubles = stored_state(view.store).troubles.items()
    faults = [about(name, t.fault) for name, t in troubles if is_configured(view.settings, name)]
    lines: list[Text] = []
    if last:
        lines.append(Reason("pass", _PASS_TEMPLATES[last.status], at=local(view, last.started)))
    lines += _few([f"⚠️ {quoted(view, fault)}" for fault in faults])
    lines += _few(list(_channels(view)))
    for draft in waiting_drafts(view):
        template = "📝 The digest {draft} awaits approval."
        lines.append(Reason("draft", template, draft=draft_name(draft)))
    headline = _headline(view, [at for _, at in started], last, bool(faults))
    return Reply(saying(view, headline, *lines), draft_buttons(view))


def _headline(view: View, starts: list[float], last: Report | None, has_faults: bool) -> Reason:
    if (pause := pause_in(view.store)).is_on:
        template = "⏸ Paused since {at}. Send /resume to go on."
        return Reason("paused", template, at=local(view, pause.since))
    if not last:
        return Reason("unstarted", "No pass has ended yet.")
    if is_overdue(starts, starts[-1], view.now, view.settings.alerts.no_trigger_minutes):
        return Reason("overdue", "⚠️ A pass is overdue. Check your scheduler.")
    if has_faults or last.status != Status.SUCCEEDED:
        return Reason("trouble", "⚠️ hotbrief has a fault")
    return Reason("well", "✅ All is well")


def _channels(view: View) -> Iterator[Text]:
    for channel in view.settings.channels:
        yield Reason(
            "channel",
            "{channel}: {posted} of {most} posted today, {waiting} waiting",
            channel=channel.name,
            posted=view.posted_today(channel.name),
            most=channel.max_per_day,
            waiting=sum(w.state != State.STALE for w in unfinished_work(view.store, channel.name)),
        )


def _few(lines: list[Text]) -> list[Text]:
    more = len(lines) - _MOST_OF_A_KIND
    return [*lines[:_MOST_OF_A_KIND], *[f"… +{more}"] * (more > 0)]
