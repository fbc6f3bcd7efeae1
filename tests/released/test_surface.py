"""Each JSON file here lists what one release offered. Never rewrite one; add the next beside it."""

import importlib
import json
from pathlib import Path

import pytest

from tests.released import surface

RELEASES = [json.loads(file.read_text("utf-8")) for file in Path(__file__).parent.glob("*.json")]


def released(part):
    names = {name for release in RELEASES for name in release[part]}
    assert names
    return names


@pytest.mark.parametrize("part", ["commands", "settings", "exports"])
def test_no_name_has_gone(part):
    assert released(part) - getattr(surface, part)() == set()


@pytest.mark.parametrize("part", ["routes", "json_fields"])
def test_no_route_or_field_has_gone(world, part):
    assert released(part) - getattr(surface, part)(world) == set()


@pytest.mark.parametrize("name", sorted(released("modules")))
def test_a_module_path_still_imports(name):
    assert importlib.import_module(name).__file__
