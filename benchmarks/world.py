import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tests.world.models import Models
from tests.world.search import Search
from tests.world.sites import Sites
from tests.world.telegram import Telegram
from tests.world.world import World


@contextmanager
def a_world() -> Iterator[World]:
    """The tests' `world` fixture, outside pytest."""
    with (
        tempfile.TemporaryDirectory() as folder,
        Sites() as sites,
        Telegram() as telegram,
        Search() as search,
        Models() as models,
    ):
        yield World(Path(folder), sites, telegram, search, models)
