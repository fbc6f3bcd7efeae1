"""The package, its example configuration and its health check, away from the checkout."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from service.config.load import load_settings
from service.config.sources import DEFAULT_SOURCES
from tests.world.programs import require
from tests.world.telegram import TOKEN

ROOT = Path(__file__).parents[2]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def pip(*arguments):
    run(sys.executable, "-m", "pip", *arguments, "--no-deps", "--disable-pip-version-check")


@pytest.fixture
def source(tmp_path):
    """Only what .dockerignore lets into the image's build, so that its list is tested too."""
    folder = tmp_path / "source"
    folder.mkdir()
    for name in re.findall(r"^!(.+)", (ROOT / ".dockerignore").read_text(), re.MULTILINE):
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("*.pyc"))
        else:
            shutil.copy(ROOT / name, folder)
    return folder


def wheel(source):
    pip("wheel", "--wheel-dir", source / "dist", source)
    [file] = (source / "dist").iterdir()
    return file


def git_url(source):
    shutil.copy(ROOT / ".gitignore", source)
    git = [require("git"), "-c", "user.name=Test", "-c", "user.email=test@example.org"]
    environ = {"GIT_CONFIG_GLOBAL": os.devnull}
    for arguments in (["init"], ["add", "."], ["commit", "--message", "Everything"]):
        run(*git, *arguments, cwd=source, env=environ)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_the_demo_runs_when_installed(package, source, tmp_path):
    target = tmp_path / "installed"
    pip("install", "--target", target, package(source))
    shutil.rmtree(source)
    # -S skips the .pth file that leads from the environment's libraries to the checkout.
    python = [sys.executable, "-S"]
    path = os.pathsep.join([str(target), sysconfig.get_path("purelib")])
    away = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": path}}

    where = "import channels, prompts, scrapers, service\n"
    where += "for package in channels, prompts, scrapers, service: print(*package.__path__)"
    assert {Path(p).parent for p in run(*python, "-c", where, **away).splitlines()} == {target}
    output = run(*python, target / "bin/hotbrief", "demo", **away)
    assert re.findall(r"^succeeded .* (\d+) posted", output, re.MULTILINE) == ["3", "0", "2"]
    # The demo has no model, so it would not miss these.
    shipped, written = ({f.name for f in (r / "prompts/texts").iterdir()} for r in (target, ROOT))
    assert shipped == written


def test_the_example_configuration_loads_with_and_without_its_commented_keys(tmp_path):
    example, secrets = ROOT / "deploy/config.example.toml", {"HOTBRIEF_TELEGRAM__TOKEN": TOKEN}
    assert load_settings(example, secrets).channels[0].kind == "telegram"

    full = tmp_path / "config.toml"
    full.write_text(re.sub(r"(?m)^# (?=\[|\w+ = )", "", example.read_text()))
    settings = load_settings(full, secrets)
    assert [source.kind for source in settings.sources] == [
        *(s.kind for s in DEFAULT_SOURCES),
        "feed",
    ]
    assert all([settings.models, settings.alerts.chat, settings.telegram.proxy])


def test_the_images_health_check_follows_the_service(world):
    [line] = re.findall(r"HEALTHCHECK .*\n +CMD (.+)", (ROOT / "Dockerfile").read_text())

    def healthy(url):
        command = [sys.executable, *json.loads(line)[1:]]
        environ = os.environ | {"HOTBRIEF_SERVER__PORT": str(urlsplit(url).port)}
        return subprocess.run(command, env=environ, capture_output=True).returncode == 0

    service = world.serve()
    assert healthy(service.url)
    assert not healthy(world.sites.url)  # answers 404
    service.stop()
    assert not healthy(service.url)
