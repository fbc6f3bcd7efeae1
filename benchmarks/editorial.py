"""Scores the channel, merging and categories: python -m benchmarks.editorial FOLDER

FOLDER holds headlines/ and timelines/. The method is in docs/contributing/measurements.md.
"""

import argparse
import csv
import gzip
import runpy
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.headlines import Window, month_windows, tidy, week
from service.editorial import Lexicon
from service.store.ledger import Decision
from tests.world.models import MODEL, Models

TOP = 10
UNLIMITED = {
    "categories": "all",
    "min_score": 0,
    **dict.fromkeys(("max_per_pass", "max_per_day", "max_first_pass"), 10**6),
}

Figures = dict[str, float]


def channel(folder: Path, window: Window, **settings: Any) -> Figures:
    """By the data folder's own scorer. The first day only warms the channel up."""
    scorer = runpy.run_path(str(folder / "headlines/score.py"))
    decisions = [d.as_json() for d in posts_in(window.decide(**settings))]
    start, end = (str(window.snapshots[n].at.date() + timedelta(days=1)) for n in (0, -1))
    with TemporaryDirectory() as scratch:
        timeline, labels = Path(scratch, "timeline.gz"), Path(scratch, "labels.tsv")
        with gzip.open(timeline, "wt", compresslevel=1, encoding="utf-8") as file:
            file.writelines(f"{snapshot.model_dump_json()}\n" for snapshot in window.snapshots)
        with labels.open("w", encoding="utf-8") as file:
            columns = "title value form category event story major".split()
            writer = csv.writer(file, delimiter="\t", quoting=csv.QUOTE_NONE, quotechar=None)
            writer.writerow(columns)
            writer.writerows(map(row.get, columns) for row in window.labels.values())
        editors = folder / "headlines/editors.tsv"
        return scorer["figures"](scorer["count"](decisions, timeline, labels, editors, start, end))


def categories(window: Window) -> Figures:
    """Of each title by itself, with no site. One that gets no category is wrong."""
    classify = Lexicon().classify
    found = [(classify([title]), row["category"]) for title, row in window.labels.items()]
    return {"right": percent(sum(bool(c) and c.name == name for c, name in found), len(found))}


def merging_days(folder: Path) -> Window:
    return week(folder, "timelines/events-2025-11-04.tsv").between("2025-11-04", "2025-11-06")


def merging(window: Window, **settings: Any) -> Figures:
    decisions = window.decide(TOP, channels=[UNLIMITED], **settings)
    posts, labels = posts_in(decisions), window.labels
    story_of = {post.event: labels[post.title]["story"] for post in posts}
    told = {labels[post.title]["event"] for post in posts}
    heard = told | {
        labels[d.title]["event"]
        for d in decisions
        if d.outcome == "merged" and story_of.get(d.event) == labels[d.title]["story"]
    }
    events = {labels[title]["event"] for title in top_titles(window)}
    return {
        "posts": len(posts),
        "repeats": percent(len(posts) - len(told), len(posts)),
        "swallowed": percent(len(events - heard), len(events)),
        "untold": percent(len(events - told), len(events)),
    }


def judged(window: Window) -> Figures:
    """The judge answers from the labels, so this is the shortlist's ceiling, not any model's."""
    asked = []
    by_start = {title[:150]: label for title, label in window.labels.items()}

    def verdict(pair: dict[str, str]) -> str:
        asked.append(pair["new"])
        earlier, new = by_start[pair["earlier"]], by_start[pair["new"]]
        if earlier["event"] == new["event"]:
            return "same"
        return "follow-up" if earlier["story"] == new["story"] else "different"

    with Models() as server:
        server.label = verdict
        figures = merging(window, models=[{"name": MODEL, "url": server.url, "tier": "light"}])
    return figures | {"asked": percent(len(set(asked)), len(top_titles(window)))}


def top_titles(window: Window) -> set[str]:
    return {tidy(r.title) for s in window.snapshots for r in s.items if (r.rank or 0) <= TOP}


def posts_in(decisions: list[Decision]) -> list[Decision]:
    return [decision for decision in decisions if decision.outcome in ("posted", "follow_up")]


def percent(part: int, whole: int) -> float:
    return round(100 * part / whole, 1)


def show(name: str, figures: Figures) -> None:
    print(f"{name:12}{', '.join(f'{key} {value}' for key, value in figures.items())}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--month", action="store_true", help="score the weeks to tune on")
    arguments = parser.parse_args()
    folder = arguments.folder
    for window in month_windows(folder) if arguments.month else [week(folder)]:
        show("channel", channel(folder, window))
        show("Weibo alone", channel(folder, window.only("weibo")))
        show("merging", merging(window if arguments.month else merging_days(folder)))
        if not arguments.month:
            show("judged", judged(merging_days(folder)))
            show("categories", categories(window))


if __name__ == "__main__":
    main()
