"""Trains the scorer of pairs, on events that are built from the labels, pass by pass."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np
from sklearn.neural_network import MLPClassifier

from benchmarks.headlines import Row, Window, tidy
from service.editorial.classifier import rate
from service.events.matching import MEMORY_SECONDS, POST_MEMORY_SECONDS, Matcher
from service.events.pairs import measures
from service.events.title_index import TitleIndex
from service.sources.timeline import Snapshot
from service.store.events import Event, Mention

# How far lists are read changes what is in memory, so the scorer sees both.
DEPTHS = (10, 1000)
HIDDEN_UNITS = 8
SEED = 1

Example = tuple[list[float], tuple[bool, bool]]


def train(windows: Sequence[Window]) -> bytes:
    """The weights' file."""
    found = [example for w in windows for top in DEPTHS for example in examples(w, top)]
    inputs, answers = (np.array(column, float) for column in zip(*found, strict=True))
    mean, spread = inputs.mean(axis=0), inputs.std(axis=0)
    model = MLPClassifier((HIDDEN_UNITS,), alpha=0.3, max_iter=300, random_state=SEED)
    model.fit((inputs - mean) / spread, answers)
    # The scaling folds into the first layer.
    weights = [model.coefs_[0] / spread[:, None], model.coefs_[1]]
    biases = [model.intercepts_[0] - mean @ weights[0], model.intercepts_[1]]
    layers = [
        list(zip(bias.round(4).tolist(), rows.T.round(4).tolist(), strict=True))
        for bias, rows in zip(biases, weights, strict=True)
    ]
    return f"{json.dumps(layers)}\n".encode()


def examples(window: Window, top: int) -> Iterator[Example]:
    """Each new title beside each event that the product would compare it with."""
    events: dict[str, Event] = {}
    stories: dict[str, Row] = {}
    index, titles, seen = TitleIndex(), set(), set()
    for at, snapshots in groupby(window.snapshots, key=lambda snapshot: snapshot.at):
        now = at.timestamp()
        arriving = [m for s in snapshots for m in _mentions(s, top) if m.keys not in seen]
        memory = {i: e for i, e in events.items() if now - e.last_grown < _kept(stories[i])}
        matcher = Matcher(memory, [mention.title for mention in arriving], index, now)
        for mention in arriving:
            own = window.labels[mention.title]
            rivals = [] if mention.title in titles else matcher.comparisons(mention)
            for pair in rivals:
                if rate(mention.title) and rate(pair.nearest.title):
                    is_same = own["event"] == pair.event.id
                    is_story = is_same or own["story"] == stories[pair.event.id]["story"]
                    yield measures(mention, pair, rivals, matcher.search), (is_same, is_story)
            event = events.get(own["event"]) or Event(id=own["event"], mentions=())
            event = replace(event, mentions=(*event.mentions, mention))
            events[event.id] = memory[event.id] = event
            stories.setdefault(event.id, own)
            matcher.add(event)
            titles.add(mention.title)
            seen.add(mention.keys)


def _mentions(snapshot: Snapshot, top: int) -> Iterator[Mention]:
    source, now = snapshot.source, snapshot.at.timestamp()
    for title in (tidy(row.title) for row in snapshot.items if (row.rank or 0) <= top):
        yield Mention(source=source, title=title, url="", keys=(source, title), first_seen=now)


def _kept(label: Row) -> int:
    """Major news stands for what a channel would have posted."""
    return POST_MEMORY_SECONDS if label["value"] == "3" else MEMORY_SECONDS
