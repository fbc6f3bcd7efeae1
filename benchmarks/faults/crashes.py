"""Passes under kills, lost messages, refusals and restarts, while other admins meddle."""

from collections import Counter
from dataclasses import dataclass
from math import ceil
from random import Random
from signal import SIGKILL

from benchmarks.faults.audit import audit
from benchmarks.faults.child import Child, Verdict, drain
from benchmarks.faults.lanes import Places, in_lanes
from benchmarks.faults.rig import Rig, rigged
from service.store.reports import Status
from tests.world.server import HANG_UP, Call
from tests.world.telegram import CHANNEL, Post, refusal

_CHANCE_AT_A_COMMIT = 0.012
# A search makes twenty forwards or more, and one fault ends it.
_CHANCE_AT_A_CALL = {
    "sendMessage": 0.25,
    "editMessageText": 0.3,
    "forwardMessage": 0.025,
    "deleteMessage": 0.1,
}
_CHANCE_OF_MEDDLING = 0.2
_FAULTS_FOR_EACH_SWEEP = 200
# Few passes end, so without this the queue would only grow, and edits would never have a turn.
_MOST_BACKLOG = 4
_BAD_GATEWAY = refusal(502, "Bad Gateway")
# Whether Telegram carries the call out, and what it answers. With None, the caller is killed.
_CALL_FAULTS = {
    "request dropped": (False, HANG_UP),
    "reply dropped": (True, HANG_UP),
    "429": (False, refusal(429, "Too Many Requests: retry after 1", retry_after=1)),
    "5xx, not carried out": (False, _BAD_GATEWAY),
    "5xx, carried out": (True, _BAD_GATEWAY),
    "kill -9, not carried out": (False, None),
    "kill -9, carried out": (True, None),
}


@dataclass(frozen=True)
class Result:
    counts: Counter[str]
    faults: Counter[tuple[str, str]]
    """Those that fired, by what they struck and how."""
    swept: Counter[str]
    """The kills that were owed to each place, before or after a commit."""


def run(
    store: str, faults: int, lanes: int, seed: int, probing: bool = True, resend: bool = False
) -> Result:
    places = Places(ceil(faults / _FAULTS_FOR_EACH_SWEEP))
    fired: list[tuple[str, str]] = []

    def lane(seed: str) -> Counter[str]:
        with rigged(store, seed) as rig:
            rig.world.settings["telegram"]["resend_unknown"] = resend
            if not probing:
                del rig.world.settings["alerts"]
            drain(rig)  # a store's very first send cannot be looked for
            saboteur = _Saboteur(rig, Random(f"faults {seed}"), places, fired)
            while len(fired) < faults:
                saboteur.disturb_a_pass()
            drain(rig)
            counts = audit(rig, saboteur.deleted)
            counts.update(saboteur.counts)
            return counts

    return Result(in_lanes(lane, lanes, seed), Counter(fired), places.struck)


class _Saboteur:
    _child: Child
    _has_room: bool

    def __init__(self, rig: Rig, random: Random, places: Places, fired: list[tuple[str, str]]):
        self._rig = rig
        self._telegram = rig.world.telegram
        self._random = random
        self._places = places
        self._fired = fired
        self.counts: Counter[str] = Counter()
        self.deleted: list[Post] = []

    def disturb_a_pass(self) -> None:
        self._telegram.intercept = self._at_call
        self._has_room = len(self._rig.backlog()) < _MOST_BACKLOG
        self._child = Child(self._rig)
        report = self._child.follow(self._at_commit)
        self._telegram.intercept = None
        self.counts["passes"] += 1
        if self._rig.redis and not self._rig.redis.is_running:
            self._rig.redis.start()
        # Only with nothing in doubt: a post that is deleted before the search is sent again.
        if report and report.status == Status.SUCCEEDED and self._random.random() < 0.5:
            self.deleted.append(self._telegram.posts_in(CHANNEL)[-1])
            self._telegram.posts.remove(self.deleted[-1])
            self.counts["admins' actions"] += 1

    def _at_commit(self, place: str) -> Verdict:
        if place.startswith("after merge:") and self._has_room:
            self._rig.newsroom.turn()  # from here on, only the store knows the old titles
        is_before = place.startswith("before")
        if self._places.claim(place):
            return self._strike_commit("kill -9")
        if self._random.random() >= _CHANCE_AT_A_COMMIT:
            return Verdict.GO_ON
        faults = ["kill -9", "request dropped" if is_before else "reply dropped"]
        if self._rig.redis and self._rig.redis.is_running:
            faults += ["Redis restarted", "Redis down for the pass"]
            faults += [] if is_before else ["reply dropped, commit repeated"]
        return self._strike_commit(self._random.choice(faults))

    def _strike_commit(self, fault: str) -> Verdict:
        self._fired.append(("commit", fault))
        redis = self._rig.redis
        match fault:
            case "kill -9":
                self._child.signal(SIGKILL)
            case "request dropped" | "reply dropped":
                return Verdict.FAIL
            case "reply dropped, commit repeated":
                return Verdict.REPEAT
            case "Redis restarted" if redis:
                redis.stop(SIGKILL)
                redis.start()
            case "Redis down for the pass" if redis:
                redis.stop(SIGKILL)
        return Verdict.GO_ON

    def _at_call(self, call: Call) -> object:
        method = call.path.rpartition("/")[2]
        if method == "sendMessage" and self._random.random() < _CHANCE_OF_MEDDLING:
            self._meddle()
        if self._random.random() >= _CHANCE_AT_A_CALL[method]:
            return self._telegram.handle(call)
        fault = self._random.choice(list(_CALL_FAULTS))
        is_carried_out, answer = _CALL_FAULTS[fault]
        self._fired.append((method, fault))
        if is_carried_out:
            self._telegram.handle(call)
        if answer is None:
            self._child.signal(SIGKILL)
        return answer or HANG_UP

    def _meddle(self) -> None:
        """A few notes and pins, of which some are deleted at once."""
        for _ in range(self._random.randint(1, 3)):
            post = self._telegram.post_as_admin(self._random.choice(["A note", ""]))
            if self._random.random() < 0.5:
                self._telegram.posts.remove(post)
            self.counts["admins' actions"] += 1
