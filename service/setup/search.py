import threading
import time
from datetime import date

from service.common.timing import Deadline
from service.config.settings import Settings
from service.search.chain import engine_for
from service.search.query import Query


def try_search(settings: Settings) -> None:
    """One query, to see that the key is taken. Raises `CallError`."""
    [search] = settings.search
    # Later than the engine's own timeout, so that a slow engine is named as such.
    deadline = Deadline(time.monotonic() + 3 * search.timeout_seconds, threading.Event())
    engine_for(search).backend(Query(("天气预报",), date.min, settings.zone), deadline)
