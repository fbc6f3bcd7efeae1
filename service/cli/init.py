import os
import shlex
import shutil
import sys
from pathlib import Path
from typing import Any

import click

from channels.group_bots import BOTS
from service.cli.shared import BadConfiguration, Refusal
from service.common.reasons import phrase
from service.config.language import language_or_default
from service.config.load import ConfigError, read_written, usual_file
from service.setup.answers import Answers
from service.setup.files import refuse_existing, write_files
from service.setup.guide import CheckFailed, Guide
from service.setup.talk import tell
from service.setup.trendradar import Imported, import_trendradar
from service.setup.triggers import trigger_lines


@click.command()
@click.option(
    "--bot-token", envvar="HOTBRIEF_TELEGRAM__TOKEN", show_envvar=True, help="From @BotFather."
)
@click.option("--chat", help="The channel: @name, its t.me link, or its numeric id.")
@click.option("--alert-chat", help="Your own numeric id, for alerts.")
@click.option("--group-url", help="The address of a Feishu, WeCom or DingTalk group's bot.")
@click.option("--group-secret", help="That bot's signing secret, if it has one.")
@click.option(
    "--group-kind",
    type=click.Choice(list(BOTS), case_sensitive=False),
    help="Only where the bot's address does not say.",
)
@click.option("--model", help="An Ollama model, to write the briefs.")
@click.option(
    "--search",
    type=click.Choice(["duckduckgo", "bocha", "zhipu"], case_sensitive=False),
    help="The search engine. The last two work in mainland China without a proxy.",
)
@click.option("--search-key", help="Your Bocha or Zhipu API key.")
@click.option("--search-url", help="The search engine's address.")
@click.option("--proxy", envvar="HOTBRIEF_TELEGRAM__PROXY", help="For Telegram and DuckDuckGo.")
@click.option("--telegram-url", envvar="HOTBRIEF_TELEGRAM__API_URL", help="The Bot API's address.")
@click.option("--ollama-url", help="Ollama's address.")
@click.option(
    "--language", envvar="HOTBRIEF_LANGUAGE", help="Of posts and of these questions: zh or en."
)
@click.option("--timezone", help="Such as Asia/Shanghai.")
@click.option("--port", envvar="HOTBRIEF_SERVER__PORT", help="For `serve` and the triggers.")
@click.option(
    "--from-trendradar",
    "trendradar",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Bring over the platforms, feeds, keywords and destinations in this TrendRadar folder.",
)
@click.option("--no-checks", is_flag=True, help="Call no other service.")
@click.option("--no-input", is_flag=True, help="Ask nothing, as when there is no terminal.")
@click.pass_obj
def init(
    path: Path | None, /, trendradar: Path | None, no_checks: bool, no_input: bool, **flags: Any
) -> None:

    path = (path or usual_file()).absolute()
    asks = _has_terminal() and not no_input
    click.get_current_context().meta["language"] = language_or_default(flags["language"] or "")
    if asks and not flags["language"]:
        click.echo("For English, run this with --language en.\n")
    try:
        given = {name: value.strip() for name, value in flags.items() if value and value.strip()}
        token = given.get("bot_token", "")
        imported = import_trendradar(trendradar, token) if trendradar else Imported()
        refuse_existing(path, imported)
        brought = {key: getattr(imported, key) for key in ("timezone", "bot_token", "chat")}
        answers = Answers(**(brought | given))
        guide = Guide(asks, not no_checks, bool(imported.channels))
        settings = write_files(path, guide.complete(answers), imported)
        overrides = read_written(path, os.environ).variables
    except ConfigError as error:
        raise BadConfiguration(error) from None
    except CheckFailed as error:
        template = "{cause}\nNothing was written. Mend that, or pass --no-checks."
        raise Refusal(phrase(template, cause=error)) from None

    tell("\nWrote {path}, which only you can read.", path=click.format_filename(path))
    if trendradar:
        click.echo("\n".join(["", *imported.report(settings)]))
    if overrides:
        tell("\nWhile they are set, these override the file: {names:, }.", names=tuple(overrides))
    program = ["hotbrief" if shutil.which("hotbrief") else sys.argv[0]]
    if path != usual_file():
        program += ["--config", click.format_filename(path)]
    tell("\nCheck it, preview a pass, then keep the service running:\n")
    for command in ("doctor", "run --dry-run", "serve"):
        click.echo(f"{shlex.join(program)} {command}")
    click.echo(f"\n{trigger_lines(settings.server, settings.language)}")


def _has_terminal() -> bool:
    return bool(sys.stdin) and sys.stdin.isatty()
