import queue
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import TypeVar

from service.common.timing import Deadline, OutOfTime

Task = TypeVar("Task")
Result = TypeVar("Result")

_STOP_CHECK_SECONDS = 0.1
# For the store, the server's callers and the parsers' pipes.
_SPARE_DESCRIPTORS = 40


def affordable(workers: int, descriptors_each: int) -> int:
    """As many of them as the limit on open files allows, which is 256 on macOS."""
    if sys.platform == "win32":
        return workers
    import resource

    limit, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    if limit == resource.RLIM_INFINITY:
        return workers
    return max(1, min(workers, (limit - _SPARE_DESCRIPTORS) // descriptors_each))


def in_parallel(
    function: Callable[[Task], Result], tasks: Sequence[Task], workers: int, deadline: Deadline
) -> Iterator[tuple[Task, Result]]:
    """Yield each task with its result as it finishes, leaving out those that run out of time.

    The workers are daemons, unlike an executor's, so a hung call cannot hold up an exit.
    """
    waiting: queue.SimpleQueue[Task] = queue.SimpleQueue()
    finished: queue.SimpleQueue[tuple[Task, Result] | Exception] = queue.SimpleQueue()
    abandoned = threading.Event()

    def work() -> None:
        with suppress(queue.Empty):
            while deadline.remaining and not abandoned.is_set():
                task = waiting.get_nowait()
                try:
                    finished.put((task, function(task)))
                except Exception as error:
                    finished.put(error)

    for task in tasks:
        waiting.put(task)
    for _ in range(min(workers, len(tasks))):
        threading.Thread(target=work, daemon=True).start()
    try:
        for _ in tasks:
            outcome = _next(finished, deadline)
            if not isinstance(outcome, Exception):
                yield outcome
            elif not isinstance(outcome, OutOfTime):
                raise outcome
    except OutOfTime:
        return
    finally:
        abandoned.set()


def _next(results: queue.SimpleQueue[Result], deadline: Deadline) -> Result:
    while deadline.remaining or not results.empty():
        with suppress(queue.Empty):
            return results.get(timeout=min(_STOP_CHECK_SECONDS, deadline.remaining))
    raise OutOfTime
