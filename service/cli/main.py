"""The `hotbrief` command. Each subcommand is in the module of its name, loaded only to run it."""

import sys
from collections import UserDict
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any, cast

import click

from service.cli.ending import exit_soon

# httpx would load a command line of its own, whose rich and pygments cost `serve` 3 MB.
sys.modules.setdefault("httpx._main", cast(Any, None))

_SUMMARIES = {
    "init": "Set up a channel, and write the configuration file.",
    "doctor": "Try every connection, and say how to mend what fails.",
    "config": "Show the effective settings and where each came from.",
    "run": "Run one pass.",
    "serve": "Run the HTTP service that cron or Qinglong calls.",
    "demo": "Run real passes over an invented sample, with no network.",
    "scrape": "Show all the items of a kind of source, or of a configured one by name.",
    "sources": "List the kinds of source, and the health of the configured ones.",
    "opml": "Import or export feeds as OPML.",
    "hot": "Show what is listed now, one row for each event.",
    "trend": "Show the events with the words of TEXT, over the retained days.",
    "mcp": "Answer an AI assistant's questions, by MCP on standard input and output.",
    "events": "List the latest events with their items, or split or merge them.",
    "replay": "Try the configuration on a timeline, by default the recorded one. Sends nothing.",
    "brief": "Find evidence and write a checked brief for TITLE. Stores and sends nothing.",
    "digest": "Print a day's digest, or send it.",
    "why": "Tell the life of the items whose title holds TEXT, with the reason for each decision.",
    "store": "Back up the store, or move it between SQLite and Redis.",
}


class _Commands(UserDict[str, Any]):
    def __getitem__(self, name: str) -> Any:
        summary = self.data[name]
        command = getattr(import_module(f"service.cli.{name}"), name)
        command.help = summary
        return command


class _LazyGroup(click.Group):
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """As the process's entry point."""
        try:
            return super().__call__(*args, **kwargs)
        except SystemExit as end:
            with suppress(OSError, AttributeError):  # full, or closed
                sys.stdout.flush()  # first, as its reader may be slow
            exit_soon(end.code if isinstance(end.code, int) else 1)
            raise

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(_SUMMARIES.items())


@click.group(
    cls=_LazyGroup,
    commands=_Commands(_SUMMARIES),
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.option(
    "--config",
    type=click.Path(path_type=Path),
    envvar="HOTBRIEF_CONFIG",
    show_envvar=True,
    help="The TOML configuration file.",
)
@click.version_option(package_name="hotbrief", prog_name="hotbrief")
@click.pass_context
def main(context: click.Context, config: Path | None) -> None:
    """Turn hot lists and feeds into a Telegram channel worth keeping."""
    context.obj = config
