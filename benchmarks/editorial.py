"""Scores merging and selection against labels: python -m benchmarks.editorial FOLDER

FOLDER holds a timeline (*.jsonl.gz) and its labels (events-*.tsv).
The method is in docs/contributing/measurements.md.
"""

import argparse
import csv
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from service.config.settings import Settings
from service.replay.replay import replay_passes
from service.sources.timeline import Snapshot, read_timeline
from service.store.ledger import Decision
from tests.world.models import MODEL, Models

TOP = 10
BIG_STORY_LISTS = 4
LIGHT = ("entertainment", "sports")
UNLIMITED = {
    "categories": "all",
    "min_score": 0,
    **dict.fromkeys(("max_per_pass", "max_per_day", "max_first_pass"), 10**6),
}


@dataclass(frozen=True)
class Days:
    """Some labelled days of a timeline."""

    snapshots: list[Snapshot]
    labels: dict[str, dict[str, str]]

    @classmethod
    def load(cls, folder: Path) -> "Days":
        labels = {}
        for file in folder.glob("events-*.tsv"):
            with file.open(encoding="utf-8") as stream:
                rows = csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE)
                labels |= {" ".join(row["title"].split()): row for row in rows}
        [timeline] = folder.glob("*.jsonl.gz")
        snapshots = list(read_timeline(timeline, Settings().zone))
        gaps = {s.at.date() for s in snapshots if not labels.keys() >= set(titles_of(s))}
        return cls([s for s in snapshots if s.at.date() not in gaps], labels)

    def each(self) -> dict[str, "Days"]:
        dates = dict.fromkeys(snapshot.at.date() for snapshot in self.snapshots)
        return {
            str(date): Days([s for s in self.snapshots if s.at.date() == date], self.labels)
            for date in dates
        }

    def only(self, source: str) -> "Days":
        return Days([s for s in self.snapshots if s.source == source], self.labels)

    @property
    def titles(self) -> set[str]:
        return {title for snapshot in self.snapshots for title in titles_of(snapshot)}

    def decide(self, **settings: Any) -> list[Decision]:
        passes = replay_passes(Settings.model_validate(settings), lambda: self.snapshots, TOP)
        return [decision for run in passes for decision in run.log.decisions]


def titles_of(snapshot: Snapshot) -> list[str]:
    return [" ".join(row.title.split()) for row in snapshot.items if (row.rank or 0) <= TOP]


def posts_in(decisions: list[Decision]) -> list[Decision]:
    return [decision for decision in decisions if decision.outcome in ("posted", "follow_up")]


def repeats(days: Days, posts: list[Decision]) -> float:
    return 1 - len({days.labels[post.title]["event"] for post in posts}) / len(posts)


def merging(days: Days, **settings: Any) -> dict[str, float]:
    decisions = days.decide(channels=[UNLIMITED], **settings)
    posts, labels = posts_in(decisions), days.labels
    story_of = {post.event: labels[post.title]["story"] for post in posts}
    told = {labels[post.title]["event"] for post in posts}
    heard = told | {
        labels[d.title]["event"]
        for d in decisions
        if d.outcome == "merged" and story_of.get(d.event) == labels[d.title]["story"]
    }
    events = {labels[title]["event"] for title in days.titles}
    return {
        "posts": len(posts),
        "repeats": repeats(days, posts),
        "swallowed": len(events - heard) / len(events),
        "untold": len(events - told) / len(events),
    }


def judged(days: Days) -> dict[str, float]:
    """The judge answers from the labels, so this is the shortlist's ceiling, not any model's."""
    asked = []
    by_start = {title[:150]: label for title, label in days.labels.items()}

    def verdict(pair: dict[str, str]) -> str:
        asked.append(pair["new"])
        earlier, new = by_start[pair["earlier"]], by_start[pair["new"]]
        if earlier["event"] == new["event"]:
            return "same"
        return "follow-up" if earlier["story"] == new["story"] else "different"

    with Models() as server:
        server.label = verdict
        figures = merging(days, models=[{"name": MODEL, "url": server.url, "tier": "light"}])
    return figures | {"asked": len(set(asked)) / len(days.titles), "pairs": len(asked)}


def selection(days: Days) -> dict[str, float]:
    posts, labels = posts_in(days.decide()), days.labels
    lists, kinds = defaultdict(set), defaultdict(Counter)
    for snapshot in days.snapshots:
        for title in titles_of(snapshot):
            lists[labels[title]["story"]].add(snapshot.source)
    for title in days.titles:
        kinds[labels[title]["story"]][labels[title]["category"] in LIGHT] += 1
    big = {
        s for s in lists if len(lists[s]) >= BIG_STORY_LISTS and kinds[s][False] >= kinds[s][True]
    }
    figures = {
        "posts": len(posts),
        "entertainment": sum(labels[p.title]["category"] == LIGHT[0] for p in posts) / len(posts),
        "repeats": repeats(days, posts),
    }
    if big:
        told = big & {labels[post.title]["story"] for post in posts}
        figures |= {"big stories": len(big), "told": len(told) / len(big)}
    return figures


def show(name: str, figures: dict[str, float]) -> None:
    cells = (f"{k} {v:.1%}" if isinstance(v, float) else f"{k} {v}" for k, v in figures.items())
    print(f"  {name:12}{', '.join(cells)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--day", type=datetime.fromisoformat, help="score only this day")
    arguments = parser.parse_args()
    days = Days.load(arguments.folder)
    for name, part in {**days.each(), "together": days}.items():
        if not arguments.day or name == str(arguments.day.date()):
            print(name)
            show("merging", merging(part))
            show("judged", judged(part))
            show("selection", selection(part))
            show("Weibo only", selection(part.only("weibo")))


if __name__ == "__main__":
    main()
