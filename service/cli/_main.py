from importlib.metadata import version
from pathlib import Path

import click

from service.cli._brief import brief
from service.cli._config import show_config
from service.cli._demo import demo
from service.cli._digest import digest
from service.cli._doctor import doctor
from service.cli._events import events
from service.cli._init import init
from service.cli._opml import opml
from service.cli._replay import replay
from service.cli._run import run
from service.cli._scrape import scrape
from service.cli._serve import serve
from service.cli._sources import sources
from service.cli._store import store
from service.cli._why import why


@click.group(
    commands=[
        *(init, doctor, show_config, run, serve, demo, scrape, sources, opml),
        *(events, replay, brief, digest, why, store),
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.option(
    "--config",
    type=click.Path(path_type=Path),
    envvar="HOTBRIEF_CONFIG",
    show_envvar=True,
    help="The TOML configuration file.",
)
@click.version_option(version("hotbrief"), prog_name="hotbrief")
@click.pass_context
def main(context: click.Context, config: Path | None) -> None:
    """Turn hot lists and feeds into a Telegram channel worth keeping."""
    context.obj = config
