from collections.abc import Callable, Sequence

from service.store.overlay import Overlay
from service.store.protocol import Claim, Store, Write

EVERY_KEY = ("",)


class SelectiveOverlay(Overlay):
    """By the start of its key, a write may reach the store, and a stored value may be ignored.

    What is written here is always read back. Its owner must hold the lease, as reads are copied.
    """

    def __init__(
        self,
        base: Store,
        clock: Callable[[], float],
        keeps: tuple[str, ...],
        ignores: tuple[str, ...],
    ) -> None:
        super().__init__(base, clock)
        self._keeps, self._ignores = keeps, ignores

    def values(self, keys: Sequence[str]) -> list[str | None]:
        with self._lock:
            self._untouched(key for key in keys if key.startswith(self._ignores))
            return super().values(keys)

    def commit(self, writes: Sequence[Write], guard: Claim | None = None) -> None:
        with self._lock:
            super().commit(writes, guard)
            if kept := [write for write in writes if write.key.startswith(self._keeps)]:
                self._base.commit(kept, guard)
