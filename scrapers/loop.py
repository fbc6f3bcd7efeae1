"""The event loop that all fetches share. With a loop each, they took twice the CPU time."""

import asyncio
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import cache

# Started only as needed. So many, that lookups which hang leave room for the others.
_MOST_LOOKUPS = 1024


@cache
def shared_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    loop.set_default_executor(ThreadPoolExecutor(_MOST_LOOKUPS, "lookup"))
    threading.Thread(target=loop.run_forever, name="fetch", daemon=True).start()
    return loop


if hasattr(os, "register_at_fork"):  # a fork takes no threads along
    os.register_at_fork(after_in_child=shared_loop.cache_clear)
