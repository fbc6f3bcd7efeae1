from dataclasses import replace

import pytest

from service.chat.inbox import Inbox
from service.pipeline.execution import PassRequest
from service.pipeline.runner import Runner
from service.store.lease import POLLING_KEY
from service.store.pause import pause_in
from service.store.protocol import Claim, Delete
from tests.world.telegram import OPERATOR
from tests.world.updates import ChattyTelegram


class Operator:
    """Types and presses, and has hotbrief take one poll's updates as a fresh process would."""

    def __init__(self, world):
        self.world, self.telegram = world, world.telegram
        self.passes_started = 0

    def says(self, text, **details):
        self.telegram.type(text, **details)
        return self.heard()

    def presses(self, post, number=0, **details):
        self.telegram.press(post, number, **details)
        return self.heard()

    def heard(self):
        """The new messages in any chat."""
        known, services = len(self.telegram.posts), self.world.runner().services
        claim = Claim(POLLING_KEY, "test", 60)
        services.store.commit([claim])
        try:
            inbox = Inbox(services, claim, self._start_pass)
            for update in inbox.fetch(0):
                inbox.take(update, self.world.now - 3600)
        finally:
            services.store.commit([Delete(POLLING_KEY)])
            services.store.close()
        return self.telegram.posts[known:]

    def runs_from_cron(self, hours_later=0, **request):
        self.world.now += hours_later * 3600 + 0.001
        runner = Runner(replace(self.world.runner().services, is_one_off=True))
        return runner.start(PassRequest(**request)).result()

    @property
    def is_paused(self):
        return pause_in(self.world.runner().services.store).is_on

    @property
    def messages(self):
        return self.telegram.posts_in(OPERATOR)

    def _start_pass(self):
        self.passes_started += 1


@pytest.fixture
def telegram():
    with ChattyTelegram() as server:
        yield server


@pytest.fixture
def operator(world):
    world.settings |= {"language": "en", "models": []}
    world.settings["alerts"]["commands"] = True
    world.telegram.clock = lambda: world.now
    world.hot_list("青岚市地铁5号线开通")
    return Operator(world)
