import json
import os
from dataclasses import asdict
from pathlib import Path

import click

from service.cli.shared import BadConfiguration, json_option, print_json, print_table
from service.config.effective import DEFAULT, effective
from service.config.load import ConfigError, read_written, usual_file, validated


@click.command()
@click.option("--changed", is_flag=True, help="Leave out what comes from a default.")
@json_option
@click.pass_obj
def config(path: Path | None, changed: bool, as_json: bool) -> None:

    try:
        written = read_written(path, os.environ)
        settings = effective(validated(written.values), written)
    except ConfigError as error:
        raise BadConfiguration(error) from None
    shown = [setting for setting in settings if not (changed and setting.origin == DEFAULT)]
    file = written.file and click.format_filename(written.file.absolute())
    if as_json:
        print_json({"file": file, "settings": list(map(asdict, shown))})
        return
    click.echo(f"File: {file or f'none; {usual_file()} would be read'}\n")
    print_table(
        {
            "Key": setting.key,
            "From": setting.origin,
            "Value": setting.value is not None and json.dumps(setting.value, ensure_ascii=False),
        }
        for setting in shown
    )
