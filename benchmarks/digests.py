"""Scores digests, and times one: python -m benchmarks.digests FOLDER

FOLDER holds headlines/ and timelines/. The method is in docs/contributing/measurements.md.
"""

import argparse
import random
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from datetime import timedelta
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.editorial import Figures, percent, show
from benchmarks.headlines import Window, month_windows, tidy, week
from service.common.reasons import Reason
from service.config.settings import Settings
from service.context.run import Pass
from service.replay.replay import replay_passes
from service.sources.timeline import Snapshot
from service.stages.digest.edition import advance
from service.stages.digest.opening import begin
from service.store.digests import EDITIONS, Edition, days_of, edition_id

FEEDS, MIXED_ENTRIES, MIXES = 6, 240, 10
MOST_TIMES_AS_LONG = 11
NO_POSTS = [{"sources": []}]


def editions(window: Window, **digest: Any) -> list[Edition]:
    """Oldest first."""
    settings = Settings.model_validate({"channels": NO_POSTS, "digests": [digest]})
    found: list[Edition] = []
    for run in replay_passes(settings, lambda: window.snapshots, with_digests=True):
        if run.log.posts:
            newest = edition_id("daily", days_of(run.store, "daily")[0])
            found += EDITIONS.load(run.store, [newest]).values()
    return found


def stories(window: Window, made: list[Edition]) -> Figures:
    """As for the channel, `major` leaves out the first day's stories, many of which are stale."""
    labels, first_day = window.labels, window.snapshots[0].at.date()
    began = {
        row["story"]: snapshot.at.date()
        for snapshot in reversed(window.snapshots)
        for row in (labels[tidy(item.title)] for item in snapshot.items)
        if row["major"] == "1" and snapshot.at.timestamp() <= made[-1].end
    }
    major = {story for story, day in began.items() if day > first_day}
    days = [[labels[item.titles[0]] for item in edition.items] for edition in made]
    chosen = [row for day in days for row in day]
    latest = (item.latest for edition in made for item in edition.items)
    shown = {row["story"] for row in (*chosen, *(labels[link.label] for link in latest if link))}
    told = [[row["story"] for row in day if row["story"]] for day in days]
    pairs = [
        (labels[candidate.title]["story"], labels[str(reason.values["title"])]["story"])
        for edition in made
        for candidate in edition.candidates
        if isinstance(reason := candidate.left_out, Reason) and reason.code == "told"
    ]
    # Only news has a story, so nothing can be said of a pair with a lesser title.
    known = [pair for pair in pairs if all(pair)]
    return {
        "majors": len(major),
        "major": percent(len(major & shown), len(major)),
        "with the first day": percent(len(began.keys() & shown), len(began)),
        "news": percent(sum(row["value"] >= "2" for row in chosen), len(chosen)),
        "repeats": percent(sum(len(day) - len(set(day)) for day in told), len(chosen)),
        "told under": len(pairs),
        "labelled": len(known),
        "agree": percent(sum(one == other for one, other in known), len(known)),
    }


def from_feeds(window: Window, titles: list[str], feeds: int = FEEDS) -> tuple[Edition, float]:
    """The digest of these titles, dealt to feeds, and the processor time that it took."""
    at, names = window.snapshots[0].at, [f"feed{number}" for number in range(feeds)]
    sources = [{"name": name, "kind": "feed", "url": f"https://{name}.example"} for name in names]
    snapshots = []
    # A feed's first reading is cut short, so each begins with a post of long ago.
    for hours, dealt in ((-100, ["Hello"] * feeds), (0, titles)):
        for place, name in enumerate(names):
            items = [{"title": title, "guid": title} for title in dealt[place::feeds]]
            line = {"at": at + timedelta(hours=hours), "source": name, "items": items}
            snapshots.append(Snapshot.model_validate(line))
    settings = Settings.model_validate(
        {"sources": sources, "channels": NO_POSTS, "digests": [{"at": f"{at:%H:%M}"}]}
    )
    passes = replay_passes(settings, lambda: snapshots)
    run: Pass = [next(passes), next(passes)][-1]
    digest, began = settings.digests[0], time.process_time()
    edition = advance(run, digest, begin(run, digest, at.date(), is_due=True))
    return edition, time.process_time() - began


def mixed(window: Window) -> Figures:
    """A quarter is news, each title of another story."""
    rows = list(window.labels.values())
    news = list({row["story"]: tidy(row["title"]) for row in rows if row["value"] >= "2"}.values())
    trivia = [tidy(row["title"]) for row in rows if row["value"] < "2"]
    shares = []
    for draw in map(random.Random, range(MIXES)):
        titles = draw.sample(news, MIXED_ENTRIES // 4) + draw.sample(trivia, 3 * MIXED_ENTRIES // 4)
        draw.shuffle(titles)
        items = from_feeds(window, titles)[0].items
        chosen = [window.labels[item.titles[0]]["value"] >= "2" for item in items]
        shares.append(percent(sum(chosen), len(chosen)))
    return {"news": round(sum(shares) / MIXES, 1), "worst": min(shares)}


def growth(window: Window) -> Figures:
    """The median of three. Each has a new process, whose caches hold only what it has read."""
    titles = list(window.labels)
    random.Random(1).shuffle(titles)
    start = Window(window.snapshots[:1], {})
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        seconds = {
            count: median(
                pool.submit(from_feeds, start, titles[:count], 50).result()[1] for _ in range(3)
            )
            for count in (500, 5000)
        }
    figures = {f"seconds for {count}": round(taken, 2) for count, taken in seconds.items()}
    return figures | {"times": round(seconds[5000] / seconds[500], 1)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--month", action="store_true", help="score the weeks to tune on")
    arguments = parser.parse_args()
    windows = month_windows(arguments.folder) if arguments.month else [week(arguments.folder)]
    for window in windows:
        show("lists", stories(window, editions(window)))
        show("feeds", mixed(window))
    show("growth", grown := growth(windows[0]))
    sys.exit(grown["times"] > MOST_TIMES_AS_LONG)


if __name__ == "__main__":
    main()
