"""The entries of a feed that does not change."""

import pytest

from service.store.sources import SEEN_SECONDS


@pytest.mark.parametrize(("hours_later", "seconds_lost"), [(0.5, 1800), (1, 0)])
def test_they_are_renewed_hourly_and_expire_with_their_checkpoint(world, hours_later, seconds_lost):
    world.settings |= {"search": [], "models": []}
    world.feed({"title": "A new bridge opens", "link": "https://example.com/bridge"})
    world.run()
    world.run(hours_later)
    entries = world.runner().services.store.entries()
    kept = [entry for entry in entries if entry.key.startswith(("seen:", "item:", "checkpoint:"))]
    assert len(kept) == 5
    assert all(abs(entry.seconds - (SEEN_SECONDS - seconds_lost)) <= 2 for entry in kept)
