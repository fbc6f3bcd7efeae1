import gc
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path

import click

from service.cli.shared import configure, json_option, print_json, print_table
from service.context.run import Pass
from service.replay.replay import replay_passes
from service.sources.timeline import Snapshot, TimelineError, read_timeline


def _moment(context: click.Context, option: click.Parameter, text: str | None) -> datetime | None:
    try:
        return datetime.fromisoformat(text.strip()) if text else None
    except ValueError:
        raise click.BadParameter(
            "write a time such as 2030-03-04 or 2030-03-04T08:00+08:00"
        ) from None


@click.command()
@click.argument("file", required=False, type=click.Path(exists=True, path_type=Path))
@click.option("--from", "start", callback=_moment, metavar="T", help="Ignore earlier lines.")
@click.option("--to", "end", callback=_moment, metavar="T", help="Ignore lines from this time on.")
@click.option("--top", type=click.IntRange(1), help="In place of every source's `top`.")
@click.option("--preview", is_flag=True, help="Show the posts and digests before the summary.")
@click.option("--no-models", is_flag=True, help="Do not ask the configured light model.")
@json_option
def replay(
    file: Path | None,
    start: datetime | None,
    end: datetime | None,
    top: int | None,
    preview: bool,
    no_models: bool,
    as_json: bool,
) -> None:

    settings = configure()
    gc.set_threshold(20_000)  # records hold no cycles, so looking often finds nothing
    settings = settings.model_copy(update={"models": ()}) if no_models else settings
    path = file or settings.timeline.path
    if not path.exists():
        raise click.UsageError("nothing is recorded yet: give a FILE, or set `timeline.record`")
    start, end = (t and t.replace(tzinfo=t.tzinfo or settings.zone) for t in (start, end))
    if start and end and start >= end:
        raise click.UsageError("--from must be before --to")

    def window() -> Iterator[Snapshot]:
        snapshots = read_timeline(path, settings.zone)
        return (s for s in snapshots if (not start or start <= s.at) and (not end or s.at < end))

    passes = _warning(replay_passes(settings, window, top, with_digests=preview and not as_json))
    try:
        if as_json:
            for decision in (decision for run in passes for decision in run.log.decisions):
                print_json(decision.as_json())
        else:
            _summarise(_previewing(passes) if preview else passes)
    except TimelineError as error:
        raise click.ClickException(str(error)) from None


def _warning(passes: Iterable[Pass]) -> Iterator[Pass]:
    problems: dict[str, None] = {}
    run = None
    for run in passes:
        problems |= dict.fromkeys(map(str, run.log.problems))
        yield run
    for problem in problems if run else ["no line of the timeline is in the window"]:
        click.echo(f"Warning: {problem}", err=True)


def _previewing(passes: Iterable[Pass]) -> Iterator[Pass]:
    for run in passes:
        replies = {(d.channel, d.event) for d in run.log.decisions if d.outcome == "follow_up"}
        for post in run.log.posts:
            reply = ", as a reply" if (post["channel"], post["event"]) in replies else ""
            click.secho(f"── {run.local_time:%F %H:%M} in {post['channel']}{reply}", dim=True)
            click.echo(f"{post['text']}\n")
        yield run


def _summarise(passes: Iterable[Pass]) -> None:
    """For each channel and day, how many items had each outcome."""
    outcomes = "posted follow_up merged climbed held filtered baseline expired".split()
    days: dict[tuple[str, str], dict[tuple[str, str, str], None]] = {}
    totals: Counter[str] = Counter()
    for run in passes:
        totals.update(run.log.counts, passes=1)
        for d in run.log.decisions:
            days.setdefault((d.channel or "", d.at[:10]), {})[d.outcome, d.source, d.title] = None
    click.echo(f"{totals['passes']} passes, {totals['scraped']} rows, {totals['new']} new items\n")
    if any(outcome == "watched" for decided in days.values() for outcome, _, _ in decided):
        outcomes.insert(2, "watched")
    rows: list[dict[str, object]] = []
    for (channel, day), decided in sorted(days.items()):
        counts = Counter(outcome for outcome, _, _ in decided)
        rows.append({"Channel": channel, "Day": day, **{name: counts[name] for name in outcomes}})
    print_table(rows)
