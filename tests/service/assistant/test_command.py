import asyncio
import json
import os
import subprocess
import sys
import tomllib

from mcp import Client, StdioServerParameters

from tests.catalogue import ROOT
from tests.world.programs import HOTBRIEF

QUAKE = "澄川县发生4.8级地震"


def test_the_real_command_answers_and_masks_a_feed_that_is_added_later(world):
    async def talk():
        arguments = ["--config", str(world.config_file), "mcp"]
        command = StdioServerParameters(command=HOTBRIEF, args=arguments, env=dict(os.environ))
        async with Client(command) as client:
            before = await client.call_tool("hot_now")
            world.feed({"title": QUAKE, "link": f"{world.sites.url}/blog"})
            assert world.cli("run").returncode == 0
            after = await client.call_tool("hot_now", {"source": "blog"})
            return before.structured_content, after.structured_content

    world.hot_list("星槎三号卫星发射成功")
    before, after = asyncio.run(talk())
    assert "No pass is on record" in before["note"]
    assert [(e["title"], e["url"]) for e in after["result"]["events"]] == [(QUAKE, "")]


def test_standard_output_has_only_the_protocol_and_it_ends_with_its_input(world):
    module = world.folder / "noisy.py"
    module.write_text("from scrapers.sites.weibo import SCRAPER\nprint('loading')\n")
    world.source("noisy", "noisy", "", module=str(module))
    client = {"name": "test", "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [HOTBRIEF, "--config", world.config_file, "mcp"]
    with subprocess.Popen(command, text=True, **pipes) as process:
        print(json.dumps(request), file=process.stdin, flush=True)
        first = process.stdout.readline()
        rest, errors = process.communicate()
    assert (process.returncode, rest, errors) == (0, "", "loading\n")
    assert json.loads(first)["result"]["serverInfo"]["name"] == "hotbrief"


def test_without_the_extra_only_this_command_fails_and_says_how_to_install_it(world):
    script = (
        "import sys; sys.modules['mcp'] = None; from service.cli.main import main;"
        " list(main.commands.values()); main()"
    )
    command = [sys.executable, "-c", script, "--config", world.config_file, "mcp"]
    done = subprocess.run(command, capture_output=True, text=True)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    [needed] = project["optional-dependencies"]["mcp"]
    assert (done.returncode, done.stdout) == (1, "")
    assert f'`{sys.executable} -m pip install "{needed}"`' in done.stderr
