"""The manual agrees with the code."""

import re
import shlex
import textwrap
import tomllib
from pathlib import Path
from typing import get_args

import click
import pytest
from pydantic import BaseModel

from service.cli.main import main
from service.config.load import load_settings
from service.config.settings import Settings
from tests.world.telegram import TOKEN

ROOT = Path(__file__).parents[1]
PAGES = sorted(
    str(page.relative_to(ROOT))
    for pattern in ("README*.md", "docs/**/*.md", "deploy/**/*.md")
    for page in ROOT.glob(pattern)
)


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


def sections(page):
    """The text under each second-level heading."""
    _, *parts = re.split(r"(?m)^## (.+)\n", read(page))
    return dict(zip(parts[::2], parts[1::2], strict=True))


def examples(text, language):
    return [textwrap.dedent(b) for b in re.findall(rf"(?s)```{language}\n(.*?)```", text)]


def prose(page):
    return re.sub(r"(?s)```.*?```", "", read(page))


def settings_tables():
    """The keys that belong under each heading."""
    tables = {"Top level": {}}
    for name, field in Settings.model_fields.items():
        entry, *is_list = get_args(field.annotation) or [field.annotation]
        if isinstance(entry, type) and issubclass(entry, BaseModel):
            tables[f"`[[{name}]]`" if is_list else f"`[{name}]`"] = entry.model_fields
        else:
            tables["Top level"][name] = field
    return tables


@pytest.mark.parametrize(("heading", "fields"), settings_tables().items(), ids=settings_tables())
def test_every_key_is_documented_with_its_default(heading, fields):
    text = sections("docs/configuration.md")[heading]
    defaults = dict(re.findall(r"(?m)^\| `(\w+)` \| (.+?) \|", text))
    assert defaults.keys() == fields.keys()
    for key, field in fields.items():
        if field.is_required() or field.default == "":
            continue
        if isinstance(field.default, str | int | float):
            assert tomllib.loads(f"{key} = {defaults[key].strip('`')}") == {key: field.default}


def listed_options(text):
    """Those that open an entry of a list, before its colon."""
    return set(re.findall(r"`(--[\w-]+)", " ".join(re.findall(r"(?m)^- ([^:\n]+)", text))))


def test_every_command_is_documented_with_its_options():
    documented = {
        heading.strip("`"): listed_options(text)
        for heading, text in sections("docs/commands.md").items()
        if heading.startswith("`")
    }
    assert documented == {
        name: {max(p.opts, key=len) for p in command.params if isinstance(p, click.Option)}
        for name, command in main.commands.items()
    }


@pytest.mark.parametrize(
    "example",
    [
        pytest.param(example, id=f"{page}-{number}")
        for page in PAGES
        for number, example in enumerate(examples(read(page), "toml"), 1)
    ],
)
def test_a_toml_example_loads(example, tmp_path):
    file = tmp_path / "config.toml"
    file.write_text(example, encoding="utf-8")
    load_settings(file, {"HOTBRIEF_TELEGRAM__TOKEN": TOKEN})


@pytest.mark.parametrize("page", [page for page in PAGES if page.endswith(".zh.md")])
def test_a_chinese_page_has_every_example_of_the_english_one(page):
    ours, theirs = (
        list(map(tomllib.loads, examples(read(name), "toml")))
        for name in (page, page.replace(".zh", ""))
    )
    assert [example for example in theirs if example not in ours] == []


def test_the_environment_example_takes_effect():
    [example] = examples(sections("docs/configuration.md")["Environment"], "sh")
    settings = load_settings(None, dict(word.split("=", 1) for word in shlex.split(example)))
    assert (settings.language, settings.search) == ("en", ())
    assert settings.sources[0].cookie.get_secret_value() == "SUB=your-cookie"
    assert settings.channels[0].categories == ("tech", "finance")


@pytest.mark.parametrize("page", PAGES)
def test_relative_links_resolve(page):
    for link in re.findall(r"\]\((?!\w+:)([^)]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        target = (ROOT / page).parent / path if path else ROOT / page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"(?m)^#+ (.+)", prose(target))
            assert anchor in [re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings]


def test_the_readme_lists_every_page():
    listed = re.findall(r"\]\((docs/.+?)\)", sections("README.md")["Manual"])
    assert sorted(listed) == [page for page in PAGES if page.startswith("docs/")]
