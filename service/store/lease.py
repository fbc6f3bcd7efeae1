import logging
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from tenacity import Retrying, retry_if_exception_type, stop_after_delay, wait_fixed

from service.store.protocol import Claim, Conflict, Delete, Renew, Store, StoreError

LEASE_KEY = "lease"
POLLING_KEY = "lease:commands"
_POLL_SECONDS = 0.5
_LONGEST_RENEWAL_SECONDS = 10

_log = logging.getLogger(__name__)


class Lease:
    """The right to run the one pass, or to do another job alone, renewed until it is released.

    Raises `Conflict` if someone else has it. Its claim guards every write of the pass.
    """

    def __init__(self, store: Store, claim: Claim) -> None:
        self._claim = claim
        self._store = store
        self._released = threading.Event()
        self._renewed_at = _moment()
        self._is_lost = False
        store.commit([self._claim])
        self._renewer = threading.Thread(target=self._renew, name="lease", daemon=True)
        self._renewer.start()

    def is_held(self) -> bool:
        """Without asking the store, so that nothing comes between the answer and a send."""
        age = max(now - then for now, then in zip(_moment(), self._renewed_at, strict=True))
        return age < self._claim.seconds and not self._is_lost

    def release(self) -> None:
        self._released.set()
        self._renewer.join()
        with suppress(StoreError):  # it expires by itself
            self._store.commit([Delete(self._claim.key)], self._claim)

    def _renew(self) -> None:
        while not self._released.wait(min(self._claim.seconds / 3, _LONGEST_RENEWAL_SECONDS)):
            asked_at = _moment()
            try:
                self._store.commit([Renew(self._claim.key, self._claim.seconds)], self._claim)
                self._renewed_at = asked_at
            except Conflict:
                self._is_lost = True
                return
            except StoreError as error:
                _log.warning("the lease was not renewed: %s", error)


def _moment() -> tuple[float, float]:
    """On both clocks: one can be set back, and the other stands still while the machine sleeps."""
    return time.time(), time.monotonic()


@contextmanager
def between_passes(store: Store, lease_seconds: int, wait_seconds: float) -> Iterator[Claim]:
    """Holds the lease, after waiting for any running pass to end."""
    claim = Claim(LEASE_KEY, str(uuid.uuid4()), lease_seconds)
    retrying = Retrying(
        retry=retry_if_exception_type(Conflict),
        stop=stop_after_delay(wait_seconds + lease_seconds),
        wait=wait_fixed(_POLL_SECONDS),
        reraise=True,
    )
    lease = retrying(Lease, store, claim)
    try:
        yield claim
    finally:
        lease.release()
