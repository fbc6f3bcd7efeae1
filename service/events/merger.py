"""Places one pass's new items among the events, by the rules and then by a judge's verdicts."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from service.common.reasons import Reason, Text, joined
from service.events.developments import NEW_TOLL, development, toll_in
from service.events.matching import Candidate, Likeness, Matcher
from service.events.title_index import TitleIndex
from service.store.events import Event, Mention
from service.store.table import fingerprint

Pair = tuple[str, str]
"""An earlier title and a new one."""

_MAX_FOLLOW_UPS = 3
_MENTIONS_KEPT = 200
_PAIRS_PER_TITLE = 4
_RESEMBLANCES_KEPT = 10


@dataclass(frozen=True)
class _Doubt:
    event: str
    title: str
    candidates: Sequence[Candidate]


class Merger:
    def __init__(
        self,
        events: Mapping[str, Event],
        arriving: Collection[str],
        index: TitleIndex,
        now: float,
    ) -> None:
        self.events = dict(events)
        self._now = now
        self._matcher = Matcher(self.events, arriving, index, now)
        self._doubts: list[_Doubt] = []
        self._absorbed: dict[str, str] = {}

    def place(self, mention: Mention) -> str:
        """Put an item whose title and link are unknown in its event, and give that one's id."""
        candidates = self._matcher.candidates(mention)
        if matches := [
            candidate for candidate in candidates if candidate.likeness is Likeness.SAME
        ]:
            # Rather an event that has told all that the title does, than a follow-up.
            same = min(
                matches, key=lambda c: bool(development(mention.title, self.events[c.event].titles))
            )
            reason = Reason("similar", "similar to “{title}”", title=same.title)
            event_id = self._continue(self.events[same.event], mention, reason, same.similarity)
        else:
            event_id = self._begin(mention)
            grey = [candidate for candidate in candidates if candidate.is_doubtful]
            self._doubts.append(_Doubt(event_id, mention.title, grey[:_PAIRS_PER_TITLE]))
        for other in candidates:
            if other.likeness and not self._is_new_toll(mention, other):
                self._set_resemblance(event_id, other.event, other.likeness)
        return event_id

    def place_known(self, mention: Mention, event_id: str) -> str:
        """For an item with a title or a link of the event's. A list may reuse a link."""
        event = self.events[event_id]
        if any(mention.title_key == other.title_key for other in event.mentions):
            return self._join(event, mention, Reason("same_title", "the same title"), 1)
        if not mention.subscription and self._matcher.is_other_story(mention, event):
            return self.place(mention)
        return self._continue(event, mention, Reason("same_link", "the same link"), 1)

    @property
    def grey_pairs(self) -> list[Pair]:
        """What the rules could not settle, the likeliest first."""
        pairs = [(c, doubt.title) for doubt in self._doubts for c in doubt.candidates]
        return [(c.title, title) for c, title in sorted(pairs, key=lambda pair: -pair[0].score)]

    def settle(self, verdicts: Mapping[Pair, str]) -> None:
        for doubt in self._doubts:
            best: dict[str, Candidate] = {}
            for candidate in doubt.candidates:
                verdict = verdicts.get((candidate.title, doubt.title), "unsure")
                best.setdefault(verdict, candidate)
                if verdict == "different":
                    self._set_resemblance(
                        doubt.event, self.final_id(candidate.event), Likeness.NONE
                    )
            event = self.events[doubt.event]
            if event.story:
                continue
            if (same := best.get("same")) and self._is_new_toll(event.lead, same):
                reason = joined((NEW_TOLL, _judged_same(same)), NEW_TOLL.code)
                self._follow(self.events[self.final_id(same.event)], event.id, reason)
            elif same:
                self._absorb(event, same)
            elif earlier := best.get("follow-up"):
                template = "the model judged it to follow up “{title}”"
                reason = Reason("judged_follow_up", template, title=earlier.title)
                self._follow(self.events[self.final_id(earlier.event)], event.id, reason)

    def final_id(self, event_id: str) -> str:
        """Another than the one that `place` gave, if a verdict merged the two."""
        while event_id in self._absorbed:
            event_id = self._absorbed[event_id]
        return event_id

    def _is_new_toll(self, mention: Mention, earlier: Candidate) -> bool:
        titles = self.events[self.final_id(earlier.event)].titles
        return development(mention.title, titles) == NEW_TOLL

    def _has_room(self, story: Sequence[Event], title: str) -> bool:
        """A toll that has doubled is told however many follow-ups there were."""
        last_toll = max(toll_in(earlier).dead for event in story for earlier in event.titles)
        return len(story) <= _MAX_FOLLOW_UPS or toll_in(title).dead >= max(2 * last_toll, 1)

    def _story_of(self, event: Event) -> list[Event]:
        return [self.events[member] for member in event.story if member in self.events] or [event]

    def _continue(self, event: Event, mention: Mention, reason: Text, score: float) -> str:
        """Join the event, or follow it up."""
        story = self._story_of(event)
        news = development(mention.title, (title for member in story for title in member.titles))
        if not news:
            # A development that is known already belongs to the follow-up that told it.
            if development(mention.title, event.titles):
                told = (e for e in reversed(story) if not development(mention.title, e.titles))
                event = next(told, event)
        elif not self._has_room(story, mention.title):
            template = "{reason}; {news}, but its story has had {n} follow-ups"
            reason = Reason("story_full", template, reason=reason, news=news, n=_MAX_FOLLOW_UPS)
            event = story[-1]
        elif event.first_seen < self._now:
            follow_up = self._begin(mention)
            self._follow(event, follow_up, joined((news, reason), news.code))
            return follow_up
        return self._join(event, mention, reason, score)

    def _begin(self, mention: Mention) -> str:
        event_id = fingerprint(mention.source, *mention.keys, str(self._now))[:12]
        self.events[event_id] = Event(id=event_id, mentions=(mention,))
        self._matcher.add(self.events[event_id])
        return event_id

    def _join(self, event: Event, mention: Mention, reason: Text, score: float) -> str:
        mention = replace(mention, joined=reason, similarity=round(score, 2))
        first, *others = (*event.mentions, mention)
        # A model's verdict was on other words. It is cached, should the headline stay the same.
        verdict = event.judged_news if mention.title in event.titles else None
        mentions = (first, *others[-_MENTIONS_KEPT:])
        self.events[event.id] = replace(event, mentions=mentions, judged_news=verdict)
        self._matcher.add(self.events[event.id])
        return event.id

    def _follow(self, earlier: Event, event_id: str, reason: Text) -> None:
        if not self._has_room(self._story_of(earlier), self.events[event_id].lead.title):
            return
        story = (*(earlier.story or [earlier.id]), event_id)
        self.events[event_id] = replace(self.events[event_id], development=reason)
        for member in filter(self.events.__contains__, story):
            self.events[member] = replace(self.events[member], story=story)

    def _absorb(self, event: Event, same: Candidate) -> None:
        target = self.final_id(same.event)
        feeds = {mention.source for mention in event.mentions if mention.subscription}
        if feeds & self.events[target].sources:
            return
        self._join(self.events[target], event.lead, _judged_same(same), same.similarity)
        grown = self.events[target]
        self.events[target] = replace(grown, mentions=grown.mentions + event.mentions[1:])
        self._absorbed[event.id] = target
        del self.events[event.id]

    def _set_resemblance(self, one: str, other: str, likeness: Likeness) -> None:
        if one == other:
            return
        for event, beside in ((self.events[one], other), (self.events[other], one)):
            is_echo = bool(likeness) and (likeness >= Likeness.ECHO or beside in event.echoes)
            resembles = _listing(event.resembles, beside, bool(likeness))
            echoes = _listing(event.echoes, beside, is_echo)
            if (resembles, echoes) != (event.resembles, event.echoes):
                self.events[event.id] = replace(event, resembles=resembles, echoes=echoes)


def _listing(ids: tuple[str, ...], event_id: str, is_in: bool) -> tuple[str, ...]:
    if not is_in:
        return tuple(other for other in ids if other != event_id)
    return ids if event_id in ids else (*ids, event_id)[-_RESEMBLANCES_KEPT:]


def _judged_same(same: Candidate) -> Reason:
    return Reason("judged_same", "the model judged it the same as “{title}”", title=same.title)
