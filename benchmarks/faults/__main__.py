"""python -m benchmarks.faults TRIAL. Needs Linux and redis-server; exits 1 on a breach."""

import os
import sys
import tempfile
from collections import Counter
from collections.abc import Mapping
from functools import partial
from itertools import islice
from typing import Any

import click

from benchmarks.faults import crashes, freezes, replicas, year
from benchmarks.faults.audit import BREACHES, breaches
from benchmarks.faults.rig import STORES

_store = click.option("--store", type=click.Choice(STORES), required=True)
_seed = click.option("--seed", default=1)
_lanes = click.option("--lanes", default=8, help="Installations that run at once.")


@click.group(help=__doc__)
@click.pass_context
def main(context: click.Context) -> None:
    # A replica must take no settings from the caller, and leave nothing in their data folder.
    for name in [name for name in os.environ if name.upper().startswith("HOTBRIEF_")]:
        del os.environ[name]
    os.environ["XDG_DATA_HOME"] = context.with_resource(tempfile.TemporaryDirectory())


@main.command("crashes", help=crashes.__doc__)
@_store
@click.option("--faults", default=1000)
@click.option("--probing/--no-probing", default=True, help="Without it alerts go to a URL.")
@click.option("--resend", is_flag=True, help="Set telegram.resend_unknown.")
@click.option("--packed", is_flag=True, help="Send batches, and watch messages.")
@_lanes
@_seed
def run_crashes(**options: Any) -> None:
    result = crashes.run(**options)
    _show("Places swept with kill -9", result.swept)
    _show("Faults", {": ".join(fault): count for fault, count in result.faults.items()})
    _show("Counts", {"faults": result.faults.total(), **result.counts})
    sys.exit(bool(result.breaches))


@main.command("replicas", help=replicas.__doc__)
@click.option("--triggers-each", default=50)
@_seed
def run_replicas(**options: Any) -> None:
    result = replicas.run(**options)
    _show("Triggers by status", result.triggers)
    _show("Passes by replica", dict(enumerate(result.passes, 1)))
    _show("/healthz by status", result.health)
    _show("Counts", {"slowest /healthz, s": result.slowest_health_seconds, **result.counts})
    is_answered = result.triggers.keys() <= {200, 429} and result.health.keys() == {200}
    sys.exit(bool(breaches(result.counts)) or not is_answered)


@main.command("freezes", help=freezes.__doc__)
@_lanes
@_seed
def run_freezes(**options: Any) -> None:
    counts, places = freezes.run(**options)
    _show("Places", Counter(places))
    _show("Counts", counts)
    sys.exit(bool(breaches(counts, BREACHES + freezes.BREACHES)))


@main.command("year", help=year.__doc__)
@_store
@click.option("--days", type=click.IntRange(min=60), default=365)
@_seed
def run_year(store: str, days: int, seed: int) -> None:
    installation = partial(year.run, store, passes_a_day=24, retention_days=14, seed=seed)
    old, young = installation(days), installation(60)
    first_days = list(islice(old, days - 60))
    # Early and late days take turns, so that both meet the same load on the machine.
    young_days, last_days = zip(*zip(young, old, strict=True), strict=True)
    early, late = young_days[30:], last_days[30:]
    before, after, growth = year.means(early), year.means(late), year.growth(early, late)
    counts: Counter[str] = Counter()
    for day in (*first_days, *last_days):
        counts.update(day.counts)
    _show("Days 31 to 60", before)
    _show("The last 30 days", after)
    _show("Late to early", {name: after[name] / before[name] for name in before})
    _show("Late to early, by kind of key", growth)
    _show("Counts", counts)
    sys.exit(max(growth.values()) > year.MOST_GROWTH or counts["keys without an expiry"] > 0)


def _show(heading: str, figures: Mapping[Any, float]) -> None:
    print(heading)
    for name, figure in sorted(figures.items()):
        print(f"  {round(figure, 3):>14,}  {name}")


if __name__ == "__main__":
    main()
