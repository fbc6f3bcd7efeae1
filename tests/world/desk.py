"""An operator at the console, who sends the forms that its pages really have."""

import re
import threading
from dataclasses import dataclass

from bs4 import BeautifulSoup
from werkzeug.datastructures import MultiDict

from service.context.view import open_view
from service.operator.history import find_events
from service.store.outbox import work_for
from tests.world.programs import TRIGGER_TOKEN, eventually


@dataclass
class Desk:
    world: object

    def __post_init__(self):
        self.runner = self.world.runner()
        self.client = self.world.app(self.runner).test_client()
        self.client.post("/login", data={"token": TRIGGER_TOKEN})

    def page(self, path):
        answer = self.client.get(path, headers={"Accept-Language": "en"}, follow_redirects=True)
        assert answer.status_code == 200, answer.text
        return BeautifulSoup(answer.text, "html.parser")

    def form(self, path, button, beside=""):
        """The fields of the first form with that button, in a row that has the text `beside`."""
        buttons = self.page(path).select(f"button.{button}")
        found = next(b for b in buttons if not beside or beside in b.find_parent("li").text)
        return MultiDict((i["name"], i["value"]) for i in found.parent.select("input"))

    def tap(self, form, waits=True):
        answer = self.client.post("/orders", data=form)
        if waits:
            self.wait()
        return answer

    def order(self, action, event, waits=True, **fields):
        csrf = re.search(r'name="csrf" value="(.+?)"', self.client.get("/sources").text)[1]
        return self.tap({"csrf": csrf, "action": action, "event": event, **fields}, waits)

    def wait(self):
        """For the passes that the taps have led to."""
        eventually(lambda: not any("_after_the_pass" in t.name for t in threading.enumerate()))
        self.runner.wait()

    def receipt(self, answer):
        return " ".join(self.page(answer.location).select_one("[role=status]").text.split())

    def event(self, title):
        [found] = [e for e in find_events(open_view(self.runner.services)) if title in e.titles]
        return found

    def id(self, title):
        return self.event(title).id

    def state(self, title, channel="main"):
        [work] = work_for(self.runner.services.store, [channel], [self.id(title)]).values()
        return work.state

    def merge(self, title, other):
        return self.order("merge", self.id(title), other=self.id(other))

    def split(self, title):
        """By the number, as the released form and command do."""
        event = self.event(title)
        return self.order(
            "split", event.id, items=[m.title for m in event.mentions].index(title) + 1
        )
