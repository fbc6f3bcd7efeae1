import sys

import click

from service.cli.run import summary
from service.demo.passes import demo_passes


@click.command()
def demo() -> None:

    click.echo("All the news below is invented. No model is set, so posts quote their evidence.\n")
    for step in demo_passes(sys.stdout):
        if isinstance(step, str):
            click.secho(f"── {step}\n", bold=True)
        else:
            click.secho(f"{summary(step)}\n", dim=True)
            if step.error:
                raise click.ClickException(step.error)
