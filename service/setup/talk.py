"""How `init` speaks and asks, in the language that it was started with."""

from collections.abc import Sequence
from typing import Any

import click

from scrapers.text import one_line
from service.common.reasons import Text, phrase, worded


def spoken(text: Text) -> str:
    return worded(text, click.get_current_context().meta["language"])


def tell(template: str, /, **values: Any) -> None:
    click.echo(spoken(phrase(template, **values)))


def show(heading: Text, lines: Sequence[Text]) -> None:
    click.echo()
    tell("{heading}:" if lines else "{heading}: none.", heading=heading)
    for number, line in enumerate(lines, 1):
        click.echo(f"  {number}. {one_line(spoken(line), 100)}")


def choose(question: Text, choices: Sequence[str]) -> str:
    answer = prompt(question)
    return {str(number): choice for number, choice in enumerate(choices, 1)}.get(answer, answer)


def prompt(question: Text, hide_input: bool = False) -> str:
    answer = click.prompt(spoken(question), "", hide_input=hide_input, show_default=False)
    return str(answer).strip()
