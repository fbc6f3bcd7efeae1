import logging
import threading
from contextlib import suppress

from service.store._protocol import Claim, Conflict, Delete, Renew, Store, StoreError

LEASE_KEY = "lease"

_log = logging.getLogger(__name__)


class Lease:
    """The right to run the one pass, renewed until it is released.

    Raises `Conflict` if someone else has it. Its claim guards every write of the pass.
    """

    def __init__(self, store: Store, claim: Claim) -> None:
        self._claim = claim
        self._store = store
        self._released = threading.Event()
        store.commit([self._claim])
        self._renewer = threading.Thread(target=self._renew, name="lease", daemon=True)
        self._renewer.start()

    def release(self) -> None:
        self._released.set()
        self._renewer.join()
        with suppress(StoreError):  # it expires by itself
            self._store.commit([Delete(LEASE_KEY)], self._claim)

    def _renew(self) -> None:
        while not self._released.wait(self._claim.seconds / 3):
            try:
                self._store.commit([Renew(LEASE_KEY, self._claim.seconds)], self._claim)
            except Conflict:
                return
            except StoreError as error:
                _log.warning("the lease was not renewed: %s", error)
