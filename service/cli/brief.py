import sys

import click
from pydantic_core import to_jsonable_python

from channels.layout import as_text, lay_out
from scrapers.text import one_line
from service.cli.shared import configure, json_option, print_json
from service.context.wiring import wire
from service.pipeline.trial import try_brief
from service.store.usage import describe


@click.command()
@click.argument("title")
@click.option(
    "--language", type=click.Choice(["zh", "en"], case_sensitive=False), help="Of the brief."
)
@json_option
def brief(title: str, language: str | None, as_json: bool) -> None:

    if not (title := one_line(title, 500)):
        raise click.BadParameter("give a headline", param_hint="TITLE")
    settings = configure()
    run, writing, message = try_brief(
        wire(settings, sys.stderr), title, language or settings.language
    )
    post, problems = as_text(lay_out(message)), list(map(str, run.log.problems))
    if as_json:
        calls = [call.as_json() | {"answer": answer} for call, answer in run.models.calls]
        shown = {
            "calls": calls,
            "result": str(writing.result),
            "post": post,
            "problems": problems,
        }
        print_json(to_jsonable_python(writing) | shown)
        return
    sections = {
        "Evidence": [
            f"{number}. {s.site}, {s.published or 'undated'}: {s.title}\n   {s.text}\n   {s.url}"
            for number, s in enumerate(writing.evidence, 1)
        ],
        "Answers": [
            f"{describe(call)}\n   {one_line(text, 4000)}" for call, text in run.models.calls
        ],
        "Check": [
            *(
                f"answer {n}: {f}"
                for n, d in enumerate(writing.drafts, 1)
                for f in d.faults or ["passed"]
            ),
            f"Result: {writing.result}.",
        ],
        "Problems": problems,
        "Post": [post],
    }
    for heading, lines in sections.items():
        if lines:
            click.secho(f"── {heading}", bold=True)
            click.echo("\n".join(lines) + "\n")
