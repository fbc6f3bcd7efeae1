"""Times each page with one day and with 14 stored: python -m benchmarks.console TIMELINE

TIMELINE is a *.jsonl.gz of whole lists. The method is in docs/contributing/measurements.md.
"""

import time
from collections.abc import Sequence

from flask.testing import FlaskClient

from benchmarks.fortnight import DAYS, TOKEN, Installation, fortnight
from service.api.app import create_app
from service.console.routes import with_console
from service.context.view import open_view
from service.context.wiring import Services
from service.operator.history import find_events
from service.pipeline.runner import Runner

RUNS = 9
TARGET = 2
# They fill a page in one day, fill it only in more, and find nothing.
SEARCHES = ("中国", "美国 伊朗", "没有这样的标题")


def pages(services: Services) -> dict[str, str]:
    """By name. The events are the largest that began in the last day, and in the first."""
    view = open_view(services)
    events = sorted(find_events(view), key=lambda event: -len(event.mentions))
    first_day_ends = min(event.first_seen for event in events) + 86_400
    new = next(event for event in events if event.first_seen >= view.midnight)
    old = next(event for event in events if event.first_seen < first_day_ends)
    paths = ["/", "/events", *(f"/events?q={words}" for words in SEARCHES)]
    paths += ["/events?state=posted", "/events?state=uncertain", "/events?category=world"]
    paths += ["/events?source=weibo", "/review", "/review?tab=filtered", "/review?tab=uncertain"]
    paths += ["/hot", "/sources", "/feeds", "/digests", f"/digests/daily/{view.local_time.date()}"]
    named = {"an event of today": f"/events/{new.id}", "an old event": f"/events/{old.id}"}
    named["its page for merging"] = f"/events/{old.id}/merge"
    return {path: path for path in paths} | named


def signed_in(services: Services) -> FlaskClient:
    runner = Runner(services)
    client = with_console(create_app(runner), runner).test_client()
    client.post("/login", data={"token": TOKEN})
    return client


def milliseconds(client: FlaskClient, path: str) -> float:
    """Of this process's processor time, which other work on the machine hardly changes."""
    started = time.process_time()
    answer = client.get(path, headers={"Accept-Language": "zh"})
    assert answer.status_code == 200, (path, answer.status)
    return (time.process_time() - started) * 1000


def compare(spans: Sequence[Installation]) -> bool:
    """The spans take turns, so that a busy moment slows both. Gives whether all met the target."""
    paths = [pages(span.services()) for span in spans]
    clients = [signed_in(span.services()) for span in spans]
    print(f"{DAYS[0]:4} day {DAYS[1]:3} days  ratio   first visits (ms; the best of {RUNS})")
    ratios = []
    for name in paths[0]:
        turns = [(client, own[name]) for client, own in zip(clients, paths, strict=True)]
        first, *rest = ([milliseconds(*turn) for turn in turns] for _ in range(RUNS + 1))
        short, long = map(min, zip(*rest, strict=True))
        ratios.append(long / short)
        print(f"{short:8.1f} {long:8.1f} {ratios[-1]:6.2f} {first[0]:7.0f} {first[1]:6.0f}  {name}")
    return max(ratios) <= TARGET


def main() -> None:
    met = []
    with fortnight(__doc__) as (stores, _):
        for kind, spans in stores.items():
            print(kind, flush=True)
            met.append(compare(spans))
    print(f"The target of {TARGET} times is {'met' if all(met) else 'missed'}.")


if __name__ == "__main__":
    main()
