"""Whatever the operator does, and however often, against a Telegram that is slow or hangs up."""

import random
import re
import threading
from collections import Counter

import pytest

from service.operator.actions import latest_receipts
from service.pipeline.execution import PassRequest
from service.store.events import surviving_event
from service.store.outbox import WORK, work_id
from tests.world.desk import Desk
from tests.world.server import HANG_UP
from tests.world.telegram import CHANNEL, FORUM

STORIES = [
    ("青岚市地铁5号线今日开通", "青岚地铁五号线开通了"),
    ("澄川县发生4.8级地震", "澄川发生4.8级地震"),
    ("某化工厂爆炸致3人死亡", "某化工厂爆炸致5人死亡"),
    ("望舒银行降息",),
    ("星槎三号卫星发射成功",),
    ("沿海三县海堤加固工程完工",),
    ("东屿大桥限行调整",),
    ("云岭图书馆延长开放时间",),
]
FOLLOW_UP = STORIES[2][1]
STORY_OF = {title: story for story in STORIES for title in story}
CHATS = {"main": CHANNEL, "second": FORUM}
DIGEST = "digest:daily:2030-03-04"
SEEDS, STEPS = range(4), 30


class Trial:
    def __init__(self, world, seed):
        self.world, self.random = world, random.Random(seed)
        world.settings |= {"search": [], "models": []}
        world.settings["digests"] = [{"at": "20:01", "needs_approval": True}]
        if seed % 2:  # with no alert chat, a send in doubt cannot be looked for
            del world.settings["alerts"]
        world.channel |= {"max_per_pass": 1, "max_per_day": 3, "batch": seed % 4 > 1}
        world.settings["channels"].append(world.channel | {"name": "second", "chat": FORUM})
        self.unlisted = [title for story in STORIES for title in story]
        self.listed, self.forms = [], []
        self.dismissed = set()
        """Pairs of a channel and a story."""
        self.list_more(3)
        world.run()
        self.desk = Desk(world)
        self.store = self.desk.runner.services.store
        self.may_answer, self.is_busy = threading.Event(), threading.Event()
        self.may_answer.set()
        self.luck = random.Random(seed)
        world.telegram.intercept = self.slowly

    def slowly(self, call):
        """It takes the message, and then is late with its answer, or never gives one."""
        answer = self.world.telegram.handle(call)
        if "text" not in call.form or not call.path.endswith("sendMessage"):
            return answer
        self.is_busy.set()
        self.may_answer.wait(30)
        return HANG_UP if self.luck.random() < 0.3 else answer

    def list_more(self, count):
        for _ in range(min(count, len(self.unlisted))):
            story = STORY_OF[self.random.choice(self.unlisted)]
            title = next(title for title in story if title in self.unlisted)
            self.unlisted.remove(title)
            self.listed.append(title)
        for place in range(2):
            titles = [title for title in self.listed if STORY_OF[title].index(title) == place]
            self.world.hot_list(*(titles or self.listed[:1]), name=f"list{place}")

    def new_form(self):
        title, other = (self.random.choice(self.listed) for _ in range(2))
        event, channel = self.desk.event(title), self.random.choice(list(CHATS))
        action = self.random.choice(
            ["post", "post", "dismiss", "restore", "merge", "merge", "split", "split", "approve"]
        )
        form = {"action": action, "event": DIGEST if action == "approve" else event.id}
        if action == "post":
            work = WORK.get(self.store, work_id(channel, event.id))
            # Who sees "unknown" and posts anyway asks for a second copy.
            form |= {"channel": channel, "seen": "earlier" if work.has_left else work.attempt}
        elif action == "dismiss":
            form["channel"] = self.random.choice(["", channel])
        elif action == "merge":
            form["other"] = self.desk.id(other)
        elif action == "split":  # a whole story: to split a wording off says that it is another
            form["titles"] = [m.title_key for m in event.mentions if m.title in STORY_OF[title]]
        self.forms.append(form)
        return form

    def step(self):
        is_old = self.forms and self.random.random() < 0.25
        form = self.random.choice(self.forms) if is_old else self.new_form()
        if form["action"] == "split" and not self.takes_whole_stories(form):
            form = self.new_form()
        before = self.told()
        self.world.now += 120
        if self.random.random() < 0.5:
            # A wording that came now would be left behind by the split, as another story.
            self.list_more(0 if form["action"] == "split" else 1)
            self.begin_a_pass()
        stories = self.stories_in(form["event"])
        for _ in range(self.random.randint(1, 3)):
            self.desk.order(**form, waits=False)
        self.may_answer.set()
        self.desk.wait()
        receipts = [r for r in latest_receipts(self.store, 3) if r.at >= self.world.now]
        assert "queued" not in {receipt.outcome for receipt in receipts}
        outcomes = {receipt.outcome for receipt in receipts}
        assert outcomes != {"done", "refused"}, "a repeat is no error"
        channels = [form["channel"]] if form.get("channel") else CHATS
        pairs = {(channel, story) for channel in channels for story in stories}
        if form["action"] in ("post", "restore") and "done" in outcomes:
            self.dismissed -= pairs
        self.check(before)
        if form["action"] == "dismiss" and outcomes != {"refused"}:
            self.dismissed |= pairs

    def begin_a_pass(self):
        """And let it get as far as a send, if it has one to make."""
        self.may_answer.clear()
        self.is_busy.clear()
        execution = self.desk.runner.start(PassRequest())
        threading.Thread(target=lambda: (execution.result(), self.is_busy.set())).start()
        assert self.is_busy.wait(30)

    def takes_whole_stories(self, form):
        mentions = surviving_event(self.store, form["event"]).mentions
        sides = [
            {STORY_OF[m.title] for m in mentions if (m.title_key in form["titles"]) == leaves}
            for leaves in (True, False)
        ]
        return sides[0].isdisjoint(sides[1])

    def stories_in(self, event_id):
        event = surviving_event(self.store, event_id) if event_id != DIGEST else None
        return {STORY_OF[title] for title in event.titles} if event else set()

    def told(self):
        """How often each channel has had each story, its follow-up and the digest."""
        counts = Counter()
        for channel, chat in CHATS.items():
            for post in self.world.telegram.posts_in(chat):
                if post.headline.startswith("每日简报"):
                    counts[channel, DIGEST, False] += 1
                    continue
                for line in post.text.splitlines():
                    if (title := re.sub(r"^(\d+\. |\W+)", "", line)) in STORY_OF:
                        counts[channel, STORY_OF[title], title == FOLLOW_UP] += 1
        return counts

    def check(self, before):
        told = self.told()
        assert [key for key, count in told.items() if count > 1] == []
        assert [key for key in told - before if key[:2] in self.dismissed] == []


@pytest.mark.parametrize("seed", SEEDS)
def test_no_story_is_posted_twice_and_none_that_is_dismissed(world, seed):
    trial = Trial(world, seed)
    for _ in range(STEPS):
        trial.step()
    before = trial.told()
    world.telegram.intercept = None
    for channel in world.settings["channels"]:
        channel |= {"max_per_pass": 20, "max_per_day": 200}
    assert "internal error" not in (world.run().error or "")
    trial.check(before)
    assert len(trial.told()) > 2
