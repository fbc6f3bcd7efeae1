"""Passes under kills, lost messages, refusals, outages and restarts, while other admins meddle."""

from collections import Counter
from dataclasses import dataclass
from math import ceil, inf
from random import Random
from signal import SIGKILL

from benchmarks.faults.audit import BREACHES, audit, audit_doubts, breaches
from benchmarks.faults.child import Child, Verdict, drain
from benchmarks.faults.lanes import Places, in_lanes
from benchmarks.faults.outages import BAD_GATEWAY, Outage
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
    "getMe": 0.15,
}
_CHANCE_OF_AN_OUTAGE = 0.06
_TOO_MANY_DOUBTS = "outages with too many posts in doubt"
_CHANCE_OF_MEDDLING = 0.2
_FAULTS_FOR_EACH_SWEEP = 200
# Few passes end, so without this the queue would only grow, and edits would never have a turn.
_MOST_BACKLOG = 4
# Whether Telegram carries the call out, and what it answers. With None, the caller is killed.
_CALL_FAULTS = {
    "request dropped": (False, HANG_UP),
    "reply dropped": (True, HANG_UP),
    "429": (False, refusal(429, "Too Many Requests: retry after 1", retry_after=1)),
    "5xx, not carried out": (False, BAD_GATEWAY),
    "5xx, carried out": (True, BAD_GATEWAY),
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
    probing: bool

    @property
    def breaches(self) -> dict[str, int]:
        """With no alert chat to look through, a post may be lost if the operator is told."""
        names = [name for name in BREACHES if self.probing or name != "lost"]
        return breaches(self.counts, [*names, "lost unnoticed", "untold", _TOO_MANY_DOUBTS])


def run(
    store: str,
    faults: int,
    lanes: int,
    seed: int,
    probing: bool = True,
    resend: bool = False,
    packed: bool = False,
) -> Result:
    places = Places(ceil(faults / _FAULTS_FOR_EACH_SWEEP))
    fired: list[tuple[str, str]] = []

    def lane(seed: str) -> Counter[str]:
        with rigged(store, seed, packed) as rig:
            rig.world.settings["telegram"]["resend_unknown"] = resend
            if not probing:
                rig.world.settings["alerts"] = {"url": rig.world.sites.serve("/alerts", "ok")}
            drain(rig)  # a store's very first send cannot be looked for
            saboteur = _Saboteur(rig, Random(f"faults {seed}"), places, fired)
            # Chance may spend a short trial's faults before the sweep has got as far as a post.
            while len(fired) < faults or not places.has_struck("after SendLog.arrived"):
                saboteur.disturb_a_pass()
            drain(rig)
            counts = audit(rig, saboteur.deleted)
            counts.update(saboteur.counts)
            if not probing:
                counts.update(audit_doubts(rig, saboteur.deleted))
            for outage in saboteur.outages:
                counts.update(_judged(outage, probing))
            return counts

    return Result(in_lanes(lane, lanes, seed), Counter(fired), places.struck, probing)


def _judged(outage: Outage, probing: bool) -> dict[str, int]:
    """Only a second doubt unmasks a gateway that answers getMe. A search makes up for any more."""
    most = (inf if probing else 2) if outage.is_of_sends_only else 1
    kind = "outages of sends only" if outage.is_of_sends_only else "outages of every call"
    return {
        f"{kind}, with {outage.doubts} in doubt": 1,
        "outages over several passes": int(len(outage.passes) > 1),
        _TOO_MANY_DOUBTS: int(outage.doubts > most),
    }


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
        self.outages: list[Outage] = []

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
        if place.startswith("after _merge_batch:") and self._has_room:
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
        if outage := self._outage(may_begin=method in ("sendMessage", "editMessageText")):
            return outage.answer(self._telegram, call, self.counts["passes"])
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

    def _outage(self, may_begin: bool) -> Outage | None:
        """However long it lasts, it counts as one fault."""
        if self.outages and self.outages[-1].calls_left:
            return self.outages[-1]
        if not may_begin or self._random.random() >= _CHANCE_OF_AN_OUTAGE:
            return None
        self.outages.append(Outage.at_random(self._random))
        self._fired.append(("outage", self.outages[-1].kind))
        return self.outages[-1]

    def _meddle(self) -> None:
        """A few notes and pins, of which some are deleted at once."""
        for _ in range(self._random.randint(1, 3)):
            post = self._telegram.post_as_admin(self._random.choice(["A note", ""]))
            if self._random.random() < 0.5:
                self._telegram.posts.remove(post)
            self.counts["admins' actions"] += 1
