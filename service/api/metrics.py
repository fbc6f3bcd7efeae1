"""Prometheus metrics, read from the store, so that every replica gives the same."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from service.context.wiring import Services
from service.store.outbox import UNFINISHED, unfinished_work
from service.store.protocol import StoreError
from service.store.reports import Status
from service.store.sources import HEALTH, health_id
from service.store.totals import read_totals


@dataclass(frozen=True)
class StoreCollector:
    services: Services

    def collect(self) -> list[Metric]:
        try:
            metrics = [*self._passes(), *self._sources(), self._backlog()]
        except StoreError:
            metrics = []
        return [_metric("store_up", "Whether the store answers.", {(): bool(metrics)}), *metrics]

    def _passes(self) -> Iterator[Metric]:
        totals, channels = read_totals(self.services.store), self.services.settings.channels
        ended = (status.value for status in Status if status != Status.RUNNING)
        passes = {(status,): totals.passes.get(status, 0) for status in ended}
        yield _metric("passes_total", "Passes that ended.", passes, "status")
        posts = {(channel.name,): totals.posts.get(channel.name, 0) for channel in channels}
        yield _metric("posts_total", "Messages delivered.", posts, "channel")
        yield _metric("tokens_total", "Model tokens used.", {(): totals.tokens})
        stages = {(name,): seconds for name, seconds in totals.stage_seconds.items()}
        yield _metric("stage_seconds", "Each stage's time in the last pass.", stages, "stage")
        yield _metric(
            "last_pass_timestamp_seconds", "When a pass last ended.", {(): totals.last_pass}
        )
        success = {(): totals.last_success}
        yield _metric(
            "last_success_timestamp_seconds", "The same, for one that did not fail.", success
        )

    def _sources(self) -> Iterator[Metric]:
        names = {health_id(source): source.name for source in self.services.settings.sources}
        healths = {(names[key],): h for key, h in HEALTH.load(self.services.store, names).items()}
        up = {name: not health.failures for name, health in healths.items()}
        yield _metric("source_up", "Whether its last reading worked.", up, "source")
        read = {name: health.last_success for name, health in healths.items()}
        yield _metric(
            "source_last_success_timestamp_seconds", "When it last worked.", read, "source"
        )

    def _backlog(self) -> Metric:
        backlog: dict[tuple[str, str], int] = {}
        for channel in self.services.settings.channels:
            states = Counter(
                work.state for work in unfinished_work(self.services.store, channel.name)
            )
            backlog |= {(channel.name, state.value): states[state] for state in UNFINISHED}
        return _metric("backlog", "Unfinished work.", backlog, "channel", "state")


def _metric(name: str, meaning: str, samples: Mapping[Any, float], *labels: str) -> Metric:
    family = CounterMetricFamily if name.endswith("_total") else GaugeMetricFamily
    metric = family(f"hotbrief_{name}", meaning, labels=labels)
    for values, sample in samples.items():
        metric.add_metric(values, sample)
    return metric
