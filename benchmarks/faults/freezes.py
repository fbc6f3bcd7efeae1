"""A holder is stopped past its lease, another replica does its work, and it wakes up."""

from collections import Counter
from collections.abc import Sequence
from signal import SIGCONT, SIGSTOP

from benchmarks.faults.audit import audit
from benchmarks.faults.child import Child, Verdict, drain
from benchmarks.faults.lanes import Places, in_lanes
from benchmarks.faults.rig import Rig, rigged
from tests.world.server import HANG_UP, Call

BREACHES = ("calls after waking", "keys changed after waking")
# A follow-up and a post in parts each come within so many turns of the lists.
_QUIET_ROUNDS = 4
_OUTSIDE_THE_LEASE = ("before Lease.__init__", "after Lease.release")


def run(lanes: int, seed: int, only: Sequence[str] = ("",)) -> tuple[Counter[str], list[str]]:
    """The counts, and the places of the freezes: each whose name starts with one of `only`."""
    places = Places(times=1)

    def lane(seed: str) -> Counter[str]:
        counts: Counter[str] = Counter()
        with rigged("redis", seed) as rig:
            drain(rig)
            quiet_rounds = 0
            while quiet_rounds < _QUIET_ROUNDS and not _has_all(places, only):
                rig.newsroom.turn()
                outcome = _Round(rig, places, tuple(only)).play()
                quiet_rounds = 0 if outcome else quiet_rounds + 1
                counts.update(outcome)
            drain(rig)
            counts.update(audit(rig))
        return counts

    return in_lanes(lane, lanes, seed), sorted(places.struck)


def _has_all(places: Places, only: Sequence[str]) -> bool:
    struck = list(places.struck)
    return all(start and any(place.startswith(start) for place in struck) for start in only)


class _Round:
    """One pass, frozen at the first place that has had no freeze yet."""

    def __init__(self, rig: Rig, places: Places, only: tuple[str, ...]) -> None:
        self._rig = rig
        self._telegram = rig.world.telegram
        self._places = places
        self._only = only
        self._has_doubt = False
        self._at_waking: tuple[int, dict[str, object]] | None = None
        self._telegram.intercept = self._at_call
        self._holder = Child(rig)

    def play(self) -> dict[str, int]:
        """Empty if there was no such place."""
        self._holder.follow(self._at)
        self._telegram.intercept = None
        if not self._at_waking:
            return {}
        (call_count, before), after = self._at_waking, self._contents()
        # A call is withheld by leaving out its body; and the copy of a search may be cleared away.
        calls = self._telegram.calls[call_count:]
        calls = [call for call in calls if call.body and "deleteMessage" not in call.path]
        changed = [key for key in before | after if before.get(key) != after.get(key)]
        return {"freezes": 1, BREACHES[0]: len(calls), BREACHES[1]: len(changed)}

    def _at_call(self, call: Call) -> object:
        method = call.path.rpartition("/")[2]
        if method == "sendMessage" and not self._has_doubt:
            self._has_doubt = True  # so that the pass has a search to make, of several ids
            self._telegram.post_as_admin("A note")
            self._telegram.handle(call)
            return HANG_UP
        answer = self._telegram.handle(call)
        self._at(f"during {method}")
        return answer

    def _at(self, place: str) -> Verdict:
        is_wanted = place.startswith(self._only) and not place.startswith(_OUTSIDE_THE_LEASE)
        if is_wanted and not self._at_waking and self._places.claim(place):
            self._telegram.intercept = None
            self._holder.signal(SIGSTOP)
            try:
                drain(self._rig)
                self._at_waking = len(self._telegram.calls), self._contents()
            finally:
                self._holder.signal(SIGCONT)
        return Verdict.GO_ON

    def _contents(self) -> dict[str, object]:
        """Less the pauses, which run out by themselves."""
        entries = self._rig.store.entries()
        return {entry.key: entry.content for entry in entries if not entry.key.startswith("pause:")}
