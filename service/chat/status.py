"""The answer to /status."""

from service.chat.reply import Reply, local, quoted, saying
from service.common.reasons import Reason, Text
from service.context.view import View
from service.query.condition import ChannelDay, condition_of
from service.stages.alert.drafts import draft_buttons, draft_name, waiting_drafts
from service.store.reports import Status

_MOST_OF_A_KIND = 5
_HEADLINE_TEMPLATES = {
    "paused": "⏸ Paused since {at}. Send /resume to go on.",
    "unstarted": "No pass has ended yet.",
    "overdue": "⚠️ A pass is overdue. Check your scheduler.",
    "trouble": "⚠️ hotbrief has a fault",
    "well": "✅ All is well",
}
_PASS_TEMPLATES = {
    Status.SUCCEEDED: "The last pass, at {at}, went well.",
    Status.PARTIAL: "The last pass, at {at}, had problems.",
    Status.FAILED: "The last pass, at {at}, failed.",
}


def status(view: View) -> Reply:
    now = condition_of(view)
    lines: list[Text] = []
    if last := now.last:
        lines.append(Reason("pass", _PASS_TEMPLATES[last.status], at=local(view, last.started)))
    lines += _few([f"⚠️ {quoted(view, fault)}" for fault in now.faults])
    lines += _few(list(map(_channel, now.channels)))
    for draft in waiting_drafts(view):
        template = "📝 The digest {draft} awaits approval."
        lines.append(Reason("draft", template, draft=draft_name(draft)))
    since = local(view, now.pause.since)
    headline = Reason(now.verdict, _HEADLINE_TEMPLATES[now.verdict], at=since)
    return Reply(saying(view, headline, *lines), draft_buttons(view))


def _channel(day: ChannelDay) -> Text:
    return Reason(
        "channel",
        "{channel}: {posted} of {most} posted today, {waiting} waiting",
        channel=day.channel,
        posted=day.posted_today,
        most=day.max_per_day,
        waiting=day.waiting,
    )


def _few(lines: list[Text]) -> list[Text]:
    more = len(lines) - _MOST_OF_A_KIND
    return [*lines[:_MOST_OF_A_KIND], *[f"… +{more}"] * (more > 0)]
