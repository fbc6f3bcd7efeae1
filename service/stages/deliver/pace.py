"""When a destination may next be called. Stored, so that it also binds the next pass."""

from math import ceil

from channels.channel import LONGEST_WAIT_SECONDS
from service.context.run import Pass
from service.store.protocol import Put, Write


def pausing(run: Pass, address: str, seconds: float) -> Write:
    return Put(_key(address), f"{run.services.clock() + seconds} {seconds}", ceil(seconds) + 1)


def pause_left(run: Pass, address: str) -> float:
    """Never more than the pause's own length: if the clock has gone back, it begins now."""
    [stored] = run.store.values([_key(address)])
    try:
        end, _, length = (stored or "0").partition(" ")  # earlier releases stored no length
        left, seconds = float(end) - run.services.clock(), float(length or LONGEST_WAIT_SECONDS)
    except ValueError:
        run.store.reject(_key(address), stored or "")
        return 0
    if left > seconds + 1:
        run.commit([pausing(run, address, seconds)])
    return max(0, min(left, seconds))


def _key(address: str) -> str:
    return f"pause:{address}"
