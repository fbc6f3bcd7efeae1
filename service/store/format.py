"""The version of the stored records."""

from service.store.protocol import Put, Store, StoreError

_VERSION = 1
# Outlives every other key, and is written again by each pass.
FORMAT_MARK = Put("format", str(_VERSION), seconds=3650 * 86_400)


def check_format(store: Store) -> None:
    # A Redis Cluster passes for a plain Redis until it is asked for keys of two slots.
    found, _ = store.values([FORMAT_MARK.key, "unused"])
    check_version(found or FORMAT_MARK.value, "the store")


def check_version(found: str, holder: str) -> None:
    if found != FORMAT_MARK.value:
        fix = f"this version reads {_VERSION}: upgrade hotbrief"
        raise StoreError(f"{holder} has format {found[:20]} and {fix}")
