"""The labelled headlines. They belong to the sites, so they are read from the data folder."""

import csv
import gzip
import hashlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from service.config.settings import Settings
from service.replay.replay import replay_passes
from service.sources.timeline import Snapshot, read_timeline
from service.store.ledger import Decision

WEEK = "timelines/week-2025-11-03.jsonl.gz"
MONTH = "headlines/month-2026-03.jsonl.gz"
WEIBO = "headlines/weibo-categories.tsv.gz"
MONTH_LABELS = Path(__file__).with_name("month-labels.tsv")
TITLE_LABELS = Path(__file__).with_name("title-labels.tsv")
"""Both are model-labelled. A row names its title by a hash."""
MONTH_WINDOWS = (("2026-03-11", "2026-03-18"), ("2026-03-23", "2026-03-30"))

Row = dict[str, str]


@dataclass(frozen=True)
class Window:
    """A stretch of a timeline, with rows of labels by title."""

    snapshots: list[Snapshot]
    labels: dict[str, Row]

    def between(self, start: str, end: str) -> "Window":
        inside = [s for s in self.snapshots if start <= str(s.at.date()) < end]
        return replace(self, snapshots=inside)

    def only(self, source: str) -> "Window":
        return replace(self, snapshots=[s for s in self.snapshots if s.source == source])

    def decide(self, top: int | None = None, **settings: Any) -> list[Decision]:
        passes = replay_passes(Settings.model_validate(settings), lambda: self.snapshots, top)
        return [decision for run in passes for decision in run.log.decisions]


def table(path: Path) -> list[Row]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def timeline(path: Path) -> list[Snapshot]:
    return list(read_timeline(path, Settings().zone))


def tidy(title: str) -> str:
    return " ".join(title.split())


def title_hash(title: str) -> str:
    return hashlib.sha256(tidy(title).encode()).hexdigest()[:10]


def week(folder: Path, labels: str = "headlines/week-2025-11-03.tsv") -> Window:
    """For scoring only."""
    return Window(timeline(folder / WEEK), {tidy(r["title"]): r for r in table(folder / labels)})


def month_windows(folder: Path) -> list[Window]:
    """For training and tuning."""
    rows = {(row["window"], row["hash"]): row for row in table(MONTH_LABELS)}
    month, windows = Window(timeline(folder / MONTH), {}), []
    for start, end in MONTH_WINDOWS:
        inside = month.between(start, end).snapshots
        labels = {
            title: rows[start, title_hash(title)] | {"title": title, "source": snapshot.source}
            for snapshot in reversed(inside)
            for title in (tidy(item.title) for item in snapshot.items)
        }
        windows.append(Window(inside, labels))
    return windows


def labelled_titles(folder: Path) -> list[Row]:
    """For training: more of the month's, and Weibo's of other seasons."""
    labels = {row["hash"]: row for row in table(TITLE_LABELS)}
    listed = [row | {"source": "weibo"} for row in table(folder / WEIBO)] + [
        {"date": str(snapshot.at.date()), "source": snapshot.source, "title": item.title}
        for snapshot in reversed(timeline(folder / MONTH))
        for item in snapshot.items
    ]
    by_hash = {title_hash(row["title"]): row for row in listed}
    return [by_hash[key] | label for key, label in labels.items()]
