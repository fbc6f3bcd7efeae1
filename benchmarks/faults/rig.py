"""One installation of hotbrief, with its own store and stand-ins on loopback."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from random import Random

from benchmarks.faults.newsroom import WATCHED, Newsroom
from service.common.timing import wall_clock
from service.config.settings import Settings
from service.context.wiring import open_store
from service.store.lease import LEASE_KEY
from service.store.outbox import Work, unfinished_work
from service.store.protocol import Store
from tests.world.programs import RedisServer, eventually
from tests.world.sites import Sites
from tests.world.telegram import Telegram
from tests.world.world import World

STORES = ("sqlite", "redis")


@dataclass(frozen=True)
class Rig:
    world: World
    newsroom: Newsroom
    store: Store
    redis: RedisServer | None

    def backlog(self) -> list[Work]:
        return unfinished_work(self.store, self.world.channel["name"])

    def await_free_lease(self) -> None:
        eventually(lambda: self.store.values([LEASE_KEY]) == [None])


@contextmanager
def rigged(store_kind: str, seed: str, packed: bool = False) -> Iterator[Rig]:
    """With `packed`, the channel has batches and a watch."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        sites, telegram = stack.enter_context(Sites()), stack.enter_context(Telegram())
        world = stack.enter_context(closing(World(folder, sites, telegram, sites, sites)))
        world.settings |= {"search": [], "models": []}
        world.settings["telegram"]["settle_seconds"] = 0.05
        # No limit holds anything back, so every title is owed a post.
        world.channel |= dict.fromkeys(("max_per_pass", "max_per_day", "max_first_pass"), 10**6)
        if packed:
            world.channel |= {"batch": True, "watch": [WATCHED]}
        redis = None
        if store_kind == "redis":
            # With `everysec`, a Redis that is killed may forget what it has confirmed.
            redis = RedisServer(folder, "--appendfsync", "always")
            stack.callback(redis.stop)
            world.settings["store"]["url"] = redis.url
        newsroom = Newsroom(world, Random(seed))
        store = open_store(Settings.model_validate(world.settings), wall_clock)
        yield Rig(world, newsroom, stack.enter_context(closing(store)), redis)
