"""The version of the stored records."""

from service.store._protocol import Put, Store, StoreError

_VERSION = 1
# Outlives every other key, and is written again by each pass.
FORMAT_MARK = Put("format", str(_VERSION), seconds=3650 * 86_400)


def check_format(store: Store) -> None:
    [found] = store.values([FORMAT_MARK.key])
    if found not in (None, FORMAT_MARK.value):
        raise StoreError(
            f"the store has format {found} and this version reads {_VERSION}: upgrade hotbrief"
        )
