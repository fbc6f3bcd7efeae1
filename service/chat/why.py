"""The answer to /why: where each matching story stands, and the reason."""

from collections.abc import Iterator

from service.chat.reply import Reply, quoted, saying
from service.common.reasons import N_, Reason, Text
from service.common.titles import normalise
from service.context.view import View
from service.operator.history import ChannelStatus, find_events, history_of
from service.store.ledger import Decision, read_ledger
from service.store.outbox import State, Work

_STORIES_SHOWN = 3
_CHANNELS_SHOWN = 4
_POSTED, _WAITING = N_("✅ Posted in {channel}"), N_("⏳ Waiting in {channel}")
_IN_DOUBT, _ENDED = N_("❓ May have been posted in {channel}"), N_("🚫 Not posted in {channel}")
_STANDINGS = {
    **dict.fromkeys((State.SENT, State.STALE), _POSTED),
    **dict.fromkeys((State.PENDING, State.WRITTEN, State.SENDING), _WAITING),
    **dict.fromkeys((State.DOUBTED, State.UNKNOWN), _IN_DOUBT),
}


def why(view: View, text: str) -> Reply:
    if not (wanted := normalise(text)):
        usage = Reason("usage", "Add a part of a title, as in: /why metro line 5")
        return Reply(saying(view, usage))
    lines: list[Text] = []
    if events := find_events(view, text):
        count = len(events)
        for history in (history_of(view, event) for event in events[:_STORIES_SHOWN]):
            lines += ["", f"• {quoted(view, history.event.lead.title)}"]
            lines += _standings(view, history.channels) or _last(view, history.decisions)
    else:  # a digest has no event, nor has an item that was left out before it could join one
        loose = {d.title: d for d in read_ledger(view.store) if wanted in normalise(d.title)}
        count = len(loose)
        for decision in list(loose.values())[::-1][:_STORIES_SHOWN]:
            lines += ["", f"• {quoted(view, decision.title)}", *_last(view, [decision])]
    if not count:
        template = "Nothing in the last {n} days has that in its title. Try fewer words."
        return Reply(saying(view, Reason("none", template, n=view.settings.store.retention_days)))
    if (more := count - _STORIES_SHOWN) > 0:
        lines += ["", Reason("more", "{n} more match too: give more of the title.", n=more)]
    return Reply(saying(view, f"🔎 {quoted(view, text)}", *lines))


def _standings(view: View, channels: list[ChannelStatus]) -> list[Text]:
    return [line for status in channels[:_CHANNELS_SHOWN] for line in _standing(view, status.work)]


def _standing(view: View, work: Work) -> Iterator[Text]:
    yield Reason("standing", _STANDINGS.get(work.state, _ENDED), channel=work.channel)
    if reason := quoted(view, work.reason):
        yield reason
    elif _STANDINGS.get(work.state) == _WAITING:
        yield Reason("next_pass", "it waits for the next pass")


def _last(view: View, decisions: list[Decision]) -> list[Text]:
    return [quoted(view, decision.reason) for decision in decisions[-1:]]
