import sys
import threading
from collections.abc import Callable
from contextlib import closing
from datetime import date, datetime
from functools import partial

import click
from pydantic_core import to_jsonable_python

from channels.html import to_page
from channels.layout import as_text, lay_out
from channels.markdown import to_markdown
from service.cli.ending import stop_on_signals
from service.cli.shared import configure, json_option, print_json
from service.config.digests import DigestSettings
from service.context.judge import LABELS
from service.context.run import Pass
from service.context.wiring import wire
from service.stages.deliver.stage import deliver
from service.stages.digest.candidates import gather
from service.stages.digest.edition import advance
from service.stages.digest.opening import begin, day_to_show
from service.stages.digest.release import deliveries, release
from service.stages.digest.request import resolve
from service.stages.digest.steps import ANSWERS
from service.stages.digest.window import asked_window
from service.store.digests import (
    EDITIONS,
    Edition,
    Stage,
    days_of,
    edition_id,
    editions_at,
    save_edition,
)
from service.store.format import FORMAT_MARK, check_format
from service.store.lease import between_passes
from service.store.outbox import State
from service.store.pause import HELD_BY_PAUSE, RESUME_FIX
from service.store.protocol import StoreError
from service.store.selective import EVERY_KEY, SelectiveOverlay
from service.store.usage import CALLS_KEY, TOKENS

_STORED_ANSWERS = (ANSWERS.key(""), LABELS.key(""))
_SPENDING = (TOKENS.key(""), CALLS_KEY)


@click.command()
@click.option(
    "--date", "day", type=click.DateTime(["%Y-%m-%d"]), help="The day on which its window ends."
)
@click.option("--until", metavar="TIME", help="Only print the window that ends then.")
@click.option(
    "--window-hours", "hours", type=float, metavar="N", help="Only print a window of this length."
)
@click.option("--name", default="", help="Which digest; by default the first.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "markdown", "html"], case_sensitive=False),
    default="text",
    help="How to print it.",
)
@click.option("--send", is_flag=True, help="Send it to each channel that has not had it.")
@click.option("--force", is_flag=True, help="Ask the models again; with --send, send to all again.")
@json_option
def digest(
    day: datetime | None,
    until: str | None,
    hours: float | None,
    name: str,
    form: str,
    send: bool,
    force: bool,
    as_json: bool,
) -> None:

    is_window = until is not None or hours is not None
    if is_window and (send or day):
        other = "--send" if send else "--date"
        raise click.UsageError(f"--until and --window-hours only print a window; leave out {other}")
    settings, stop = configure(), threading.Event()
    services = wire(settings, sys.stderr if as_json else sys.stdout)
    now = datetime.fromtimestamp(services.clock(), settings.zone)
    try:
        wanted, ending = resolve(settings, name, day.date() if day else None, now.date())
        window = asked_window(wanted, until, hours, now) if is_window else None
    except ValueError as error:
        raise click.UsageError(str(error)) from None
    stop_on_signals(stop)
    try:
        with closing(services.store) as store:
            check_format(store)
            with between_passes(store, settings.lease_seconds, settings.pass_seconds) as lease:
                store.commit([FORMAT_MARK], lease)
                keeps, ignores = _SPENDING if window else EVERY_KEY, _STORED_ANSWERS * force
                overlay = SelectiveOverlay(store, services.clock, keeps, ignores)
                new_pass = partial(Pass, services, overlay, lease, is_window, stop)
                with closing(overlay):
                    if window:
                        edition = _over_window(new_pass, wanted, *window)
                    else:
                        ending = ending or _usual_day(new_pass(), wanted)
                        edition = _edition(new_pass, wanted, ending, send, force)
                if as_json or not send:
                    _print(edition, "json" if as_json else form)
                if send:
                    _send(Pass(services, store, lease, False, stop), wanted, edition, force)
    except StoreError as error:
        raise click.ClickException(services.redact(str(error))) from None


def _usual_day(run: Pass, wanted: DigestSettings) -> date:
    """That of the newest draft, if one is waiting."""

    for draft in editions_at(Stage.DRAFT, run.store, wanted.name, days_of(run.store, wanted.name)):
        return date.fromisoformat(draft.date)
    return day_to_show(run, wanted)


def _edition(
    new_pass: Callable[[], Pass], wanted: DigestSettings, day: date, send: bool, afresh: bool
) -> Edition:
    """The stored one, unless it is to be built afresh."""

    run = new_pass()
    stored = EDITIONS.get(run.store, edition_id(wanted.name, day))
    # What is approved must be what could be read.
    is_approval = send and wanted.needs_approval
    is_kept = stored and stored.items and (is_approval or not afresh)
    edition = stored if stored and is_kept else begin(run, wanted, day)
    _warn(run)
    edition = _written(new_pass, wanted, edition)
    is_unread = is_approval and edition.items and edition != stored
    if is_unread or (stored and stored.stage == Stage.DRAFT):
        run.commit(save_edition(edition, run.settings.retention_seconds))
    if is_unread:
        raise click.ClickException("it needs approval, so it is now a draft: read it, then --send")
    return edition


def _over_window(
    new_pass: Callable[[], Pass], wanted: DigestSettings, start: float, end: float
) -> Edition:
    """It stands alone: a week's view would be useless without what the dailies told."""

    run = new_pass()
    if start < run.now - run.settings.retention_seconds:
        click.echo(
            f"Note: the store keeps {run.settings.store.retention_days} days "
            "(store.retention_days), and this window begins earlier, so news may be missing.",
            err=True,
        )
    day = datetime.fromtimestamp(end, run.settings.zone).date()
    edition = gather(run, wanted, day, start, end, repeats=True)
    _warn(run)
    return _written(new_pass, wanted, edition)


def _written(new_pass: Callable[[], Pass], wanted: DigestSettings, edition: Edition) -> Edition:

    while edition.stage == Stage.WRITING:
        run = new_pass()
        edition = advance(run, wanted, edition)
        if run.stop.is_set():
            raise click.Abort
        _warn(run)
    return edition


def _warn(run: Pass) -> None:

    for problem in run.log.problems:
        click.echo(f"Warning: {problem}", err=True)


def _print(edition: Edition, form: str) -> None:

    assert edition.message
    if form == "json":
        fields = {key: getattr(edition, key) for key in ("name", "date", "candidates", "message")}
        rows = (vars(c) | {"left_out": c.left_out and str(c.left_out)} for c in edition.candidates)
        print_json(to_jsonable_python(fields | {"candidates": list(rows)}))
        return
    if not edition.items:
        click.echo("No event in its window passes its filter.", err=True)
    render = {"markdown": to_markdown, "html": to_page}.get(form, lambda m: as_text(lay_out(m)))
    click.echo(render(edition.message).encode())


def _send(run: Pass, wanted: DigestSettings, edition: Edition, force: bool) -> None:

    if not edition.items:
        raise click.ClickException("no event in its window passes its filter, so nothing was sent")
    if run.is_paused:
        raise click.ClickException(f"{HELD_BY_PAUSE}: {RESUME_FIX}")
    release(run, wanted, edition, force)
    _warn(run)
    deliver(run)
    sent_now = {post["channel"] for post in run.log.posts if post["event"] == edition.id}
    unsent = []
    for channel, work in deliveries(run, wanted, edition).items():
        if work and work.state == State.SENT:
            result = "sent" if channel in sent_now else "it was sent before; --force sends it again"
            click.echo(f"{channel}: {result}", err=True)
        elif work:
            unsent.append(f"{channel}: not sent ({work.reason or 'it waits for a later pass'})")
    if unsent:
        raise click.ClickException("\n".join(unsent))
