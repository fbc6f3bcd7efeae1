"""Everything that a user's program may rely on, as sets of names."""

import dataclasses
import importlib
import inspect
import json
import pkgutil
from importlib.metadata import entry_points

import click
import httpx

from tests.world.programs import TRIGGER_TOKEN

QUAKE = "澄川县发生4.8级地震"


def commands():
    def described(command, path):
        yield path
        for parameter in command.params:
            variable = [f"${parameter.envvar}"] if parameter.envvar else []
            yield from (f"{path} {name}" for name in (*parameter.opts, *variable))
        context = click.Context(command)
        for name in command.list_commands(context) if isinstance(command, click.Group) else ():
            yield from described(command.get_command(context, name), f"{path} {name}")

    [script] = entry_points(group="console_scripts", name="hotbrief")
    return set(described(script.load(), "hotbrief"))


def settings():
    from service.config.settings import Settings

    def keys(model, path):
        for name, field in model.model_fields.items():
            yield path + name
            for kind in (field.annotation, *getattr(field.annotation, "__args__", ())):
                if hasattr(kind, "model_fields"):
                    yield from keys(kind, f"{path}{name}.")

    return set(keys(Settings, ""))


def modules():
    roots = [importlib.import_module(n) for n in ("channels", "prompts", "scrapers", "service")]
    found = (m.name for r in roots for m in pkgutil.walk_packages(r.__path__, f"{r.__name__}."))
    return {root.__name__ for root in roots} | {name for name in found if "._" not in name}


def exports():
    def described(value, path):
        yield path
        if inspect.isfunction(value) or inspect.ismethod(value) or dataclasses.is_dataclass(value):
            for place, p in enumerate(inspect.signature(value).parameters.values()):
                yield f"{path}({p.name})"
                if p.kind != p.KEYWORD_ONLY:
                    yield f"{path}({p.name} at {place})"
                if p.default is not p.empty:
                    yield f"{path}({p.name} optional)"
        for name in vars(value) if inspect.isclass(value) else ():
            if name[0] != "_" or (name == "__init__" and not issubclass(value, Exception)):
                yield from described(getattr(value, name), f"{path}.{name}")

    packages = map(importlib.import_module, ("scrapers", "service.editorial"))
    return {
        line
        for package in packages
        for name in package.__all__
        for line in described(getattr(package, name), f"{package.__name__}.{name}")
    }


def routes(world):
    rules = world.app().url_map.iter_rules()
    return {f"{method} {rule.rule}" for rule in rules for method in rule.methods}


def json_fields(world):
    """Each with its JSON type, after a pass that has posted."""
    world.hot_list(QUAKE, "望舒银行宣布降息")
    world.settings["timeline"] = {"record": True, "folder": str(world.folder / "timeline")}
    world.settings["digests"] = [{"name": "daily"}]
    service = world.serve()
    with httpx.Client(headers={"Authorization": f"Bearer {TRIGGER_TOKEN}"}) as client:
        answers = {"POST": client.post(service.endpoint).json()}
        answers["GET"] = client.get(f"{service.endpoint}/{answers['POST']['data']['id']}").json()
        answers["error"] = client.get(f"{service.url}/v1/nothing").json()
    asked = {"why": [QUAKE], "brief": [QUAKE], "scrape": ["weibo"]}
    asked["replay"] = [world.folder / "timeline"]
    for command in ("run", "config", "sources", "events", "digest", *asked, "doctor"):
        printed = world.cli(command, *asked.get(command, ()), "--json").stdout
        answers[command] = json.loads(printed.splitlines()[0])
    return {field for name, answer in answers.items() for field in _fields(answer, name)}


def _fields(value, path):
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _fields(inner, f"{path}.{key}")
    for inner in value if isinstance(value, list) else ():
        yield from _fields(inner, f"{path}[]")
    yield path
    if value is not None:
        yield f"{path}: {'number' if type(value) in (int, float) else type(value).__name__}"
