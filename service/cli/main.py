from importlib.metadata import version
from pathlib import Path

import click

from service.cli.brief import brief
from service.cli.config import show_config
from service.cli.demo import demo
from service.cli.digest import digest
from service.cli.doctor import doctor
from service.cli.events import events
from service.cli.init import init
from service.cli.opml import opml
from service.cli.replay import replay
from service.cli.run import run
from service.cli.scrape import scrape
from service.cli.serve import serve
from service.cli.sources import sources
from service.cli.store import store
from service.cli.why import why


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
