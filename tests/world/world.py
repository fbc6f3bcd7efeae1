import io
from dataclasses import replace
from datetime import datetime

from service.api.app import create_app
from service.config.settings import Settings
from service.console.routes import with_console
from service.context.wiring import wire
from service.pipeline.execution import PassRequest
from service.pipeline.runner import Runner
from service.store.ledger import read_ledger
from tests.world.commands import run_command
from tests.world.models import MODEL
from tests.world.programs import TRIGGER_TOKEN, Service, to_toml
from tests.world.sites import hot_list, rss
from tests.world.telegram import CHANNEL, OPERATOR, TOKEN


class World:
    """Settings that point at every stand-in, and the ways to run hotbrief with them."""

    def __init__(self, folder, sites, telegram, search, models):
        self.folder = folder
        self.sites, self.telegram, self.search, self.models = sites, telegram, search, models
        self.now = datetime.fromisoformat("2030-03-04T20:00:00+08:00").timestamp()
        self.terminal = io.StringIO()
        self.channel = {"name": "main", "kind": "telegram", "chat": CHANNEL, "min_score": 0}
        # It posts everything in the lists' order, so that no test depends on the weights unawares.
        self.channel |= {"categories": "all", "prefer": "popular"}
        self.settings = {
            "server": {"port": 0, "token": TRIGGER_TOKEN},
            "store": {"url": f"sqlite:///{folder}/store.db"},
            "telegram": {
                "token": TOKEN,
                "api_url": telegram.url,
                "seconds_between_posts": 0,
                "settle_seconds": 0,
            },
            "sources": [],
            "search": [{"kind": "searxng", "url": search.url, "seconds_between_queries": 0}],
            "articles": {"max_per_pass": 0},
            "models": [{"kind": "ollama", "url": models.url, "name": MODEL, "tier": "heavy"}],
            "channels": [self.channel],
            "alerts": {"chat": OPERATOR},
        }
        self._services = []

    def source(self, name, kind, page, **settings):
        """Serve a page, and configure its source unless that is done already."""
        url = self.sites.serve(f"/{name}", page)
        if all(source["name"] != name for source in self.settings["sources"]):
            self.settings["sources"].append({"name": name, "kind": kind, "url": url, **settings})

    def hot_list(self, *titles, name="weibo", **settings):
        self.source(name, "weibo", hot_list(*titles), **settings)

    def feed(self, *entries, name="blog", **settings):
        self.source(name, "feed", rss(*entries), **settings)

    def runner(self):
        """In this process, on the clock `self.now`. Each is a fresh start."""
        settings = Settings.model_validate(self.settings)
        return Runner(wire(settings, self.terminal, lambda: self.now))

    def stored(self):
        """By key, but for the pause after a send, which runs out by Redis's own clock."""
        entries = self.runner().services.store.entries()
        return {e.key: e.content for e in entries if not e.key.startswith("pause:")}

    def app(self, runner=None):
        runner = runner or self.runner()
        return with_console(create_app(runner), runner)

    def run(self, hours_later=0, **request):
        self.now += hours_later * 3600 + 0.001
        runner = self.runner()
        report = runner.start(PassRequest(**request)).result()
        runner.services.store.close()
        return report

    def use_light_model(self, label):
        self.settings["models"][0]["tier"] = "both"
        self.models.label = label

    def decisions(self, title=None):
        ledger = read_ledger(self.runner().services.store)
        return [replace(d, reason=str(d.reason)) for d in ledger if title in (None, d.title)]

    def outcomes(self, title):
        return [decision.outcome for decision in self.decisions(title)]

    @property
    def config_file(self):
        file = self.folder / "config.toml"
        file.write_text(to_toml(self.settings), encoding="utf-8")
        return file

    def cli(self, *arguments):
        """The commands that explain do so in English, unless the test has set `language`."""
        file = self.config_file
        if arguments[0] in ("why", "doctor", "config", "store"):
            file.write_text(to_toml({"language": "en"} | self.settings), encoding="utf-8")
        return run_command("--config", file, *arguments)

    def serve(self):
        self._services.append(Service(self.config_file))
        return self._services[-1]

    def close(self):
        for service in self._services:
            service.process.kill()
            service.process.wait()
