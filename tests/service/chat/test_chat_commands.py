"""What the alert chat is told, and who is obeyed."""

from dataclasses import replace

import pytest
from pydantic import ValidationError

from channels.channel import SendError
from service.chat import commands
from service.config.settings import Settings
from service.context.view import open_view
from service.operator.actions import OperatorAction, submit
from service.operator.corrections import CorrectionError
from service.stages.alert.drafts import waiting_drafts
from service.store.digests import save_edition
from service.store.lease import LEASE_KEY
from service.store.protocol import Claim, Delete, StoreError
from service.store.sqlite import SqliteStore
from tests.world.server import HANG_UP
from tests.world.telegram import CHANNEL, FORUM, OPERATOR, auto_links
from tests.world.updates import STRANGER

METRO, TYPHOON = "青岚市地铁5号线开通", "台风海棠今晚登陆云汀县"


@pytest.mark.parametrize("text", ["/status", "/STATUS", "/Status@News_Bot", " ／status 现在"])
def test_status_is_short_however_it_is_typed(world, operator, text):
    world.channel["max_per_day"] = 30
    world.run()
    [answer] = operator.says(text)
    assert answer.text.splitlines() == [
        "✅ All is well",
        "The last pass, at 03-04 20:00, went well.",
        "main: 1 of 30 posted today, 0 waiting",
    ]


def test_status_names_faults_and_a_silent_scheduler(world, operator):
    assert operator.says("/status")[0].headline == "No pass has ended yet."
    world.telegram.kicked_from.add(CHANNEL)
    world.run()
    [answer] = operator.says("/status")
    assert "has a fault" in answer.headline
    assert "add the bot to the chat" in answer.text
    world.now += 5 * 3600
    assert "overdue" in operator.says("/status")[0].headline


def test_other_commands_get_help_and_mere_talk_gets_nothing(operator):
    [answer] = operator.says("/start")
    assert all(name in answer.text for name in ("/status", "/why", "/pause", "/resume"))
    for text in ("hello", "please /pause", "/pause@other_bot", "/", ""):
        assert operator.says(text) == []
    assert not operator.is_paused


def test_why_gives_each_channels_reason_without_arithmetic(world, operator):
    world.hot_list(METRO, TYPHOON)
    world.settings["channels"].append(world.channel | {"name": "b", "chat": FORUM})
    world.settings["channels"][1]["exclude"] = ["地铁"]
    world.run()
    [answer] = operator.says("/why地铁5号线")
    assert f"• {METRO}\n✅ Posted in main" in answer.text
    assert TYPHOON not in answer.text
    assert "Not posted in b" in answer.text
    assert "exclude" in answer.text
    assert "×" not in answer.text
    assert len(answer.text) < 400
    assert "Nothing in the last" in operator.says("/why 雪崩")[0].text
    assert "part of a title" in operator.says("/why ")[0].text


def test_why_tells_of_few_stories_and_of_one_that_has_only_to_wait(world, operator):
    world.hot_list(METRO, "青岚市白鹭江大桥坍塌", "青岚市下调公积金利率", "青岚市发现汉代古墓")
    world.channel["max_first_pass"] = 4
    world.telegram.kicked_from.add(CHANNEL)
    world.run()
    [answer] = operator.says("/why 青岚市")
    assert answer.text.count("⏳ Waiting in main") == 3
    assert "it waits for the next pass" in answer.text
    assert answer.text.endswith("1 more match too: give more of the title.")


def test_a_scraped_title_stays_text(world, operator):
    world.hot_list("地铁<b>通知</b> /pause @someone evil.example")
    world.run()
    [answer] = operator.says("/why 地铁")
    assert "/pause" not in answer.text
    assert "pause" in answer.text
    assert not answer.links
    assert auto_links(answer.form["text"]) == []


def test_only_the_alert_chat_is_obeyed_and_only_first_hand(operator):
    forward = {"type": "channel", "date": 1, "chat": operator.telegram.chats[CHANNEL]}
    for details in (
        {"chat": STRANGER, "user": STRANGER},
        {"chat": FORUM},
        {"chat": CHANNEL},
        {"forward_origin": forward},
        {"via_bot": {"id": 1}},
    ):
        assert operator.says("/pause", **details) == []
    assert not operator.is_paused
    assert not any(call.path.endswith("sendMessage") for call in operator.telegram.calls)


@pytest.mark.parametrize("kind", ["closed", "public", "read"])
def test_a_group_with_strangers_obeys_only_its_administrators(world, operator, kind):
    world.settings["alerts"]["chat"] = FORUM
    if kind == "public":
        world.telegram.chats[FORUM]["username"] = "forum"
    if kind == "read":
        world.channel["chat"] = FORUM
    assert bool(operator.says("/pause", chat=FORUM, user=STRANGER)) == (kind == "closed")
    assert operator.is_paused == (kind == "closed")
    assert operator.says("/pause@news_bot", chat=FORUM)[0].chat == FORUM
    assert operator.is_paused


def test_a_repeated_update_does_nothing_twice(operator, on_each_store):
    pause = operator.telegram.type("/pause")
    assert len(operator.heard()) == 1
    operator.says("/resume")
    operator.heard()
    operator.telegram.intercept = lambda call: {"ok": True, "result": [pause]}
    assert operator.heard() == []
    assert not operator.is_paused


def test_a_crash_before_the_commit_loses_nothing_and_one_after_it_repeats_nothing(
    operator, monkeypatch
):
    commit = SqliteStore.commit

    def dying(self, writes, guard=None):
        if guard:
            raise StoreError("killed")
        commit(self, writes, guard)

    with monkeypatch.context() as patch:
        patch.setattr(SqliteStore, "commit", dying)
        with pytest.raises(StoreError):
            operator.says("/pause")
    assert not operator.is_paused
    operator.telegram.faults = [None, HANG_UP]  # the poll, and then the answer
    assert operator.heard() == []
    assert operator.is_paused
    assert operator.heard() == []
    assert operator.telegram.queue == []


def test_a_failed_poll_confirms_nothing(operator):
    operator.telegram.faults = [HANG_UP]
    with pytest.raises(SendError):
        operator.says("/pause")
    assert len(operator.heard()) == 1
    assert operator.is_paused


def test_after_an_idle_week_a_lower_id_is_still_taken(world, operator):
    operator.says("/pause")
    world.now += 8 * 86_400
    operator.telegram.ids = iter([3])
    assert "Resumed" in operator.says("/resume")[0].text


def test_an_old_order_is_refused_aloud_and_an_old_question_is_dropped(operator):
    operator.telegram.type("/status", age=80_000)
    [answer] = operator.says("/pause", age=80_000)
    assert "came too late" in answer.text
    assert not operator.is_paused


def test_neither_a_strange_update_nor_a_bug_holds_up_the_rest(operator, monkeypatch):
    monkeypatch.setattr(commands, "status", lambda view: 1 / 0)
    operator.telegram.push(message={"chat": "?"})
    operator.telegram.type("/status")
    bug, paused = operator.says("/pause")
    assert "internal error" in bug.text
    assert "Paused" in paused.text


def test_a_pass_from_cron_obeys_what_was_typed_since_the_last(world, operator):
    operator.runs_from_cron()
    world.hot_list(METRO, TYPHOON)
    world.now += 60
    operator.telegram.type("/pause")
    operator.runs_from_cron(hours_later=3)
    assert operator.is_paused
    assert world.telegram.headlines() == [METRO]
    operator.telegram.type("/resume")
    operator.runs_from_cron(hours_later=0.2)
    assert world.telegram.headlines() == [METRO, TYPHOON]
    assert len(operator.messages) == 2


def test_nothing_polls_unless_asked(world, operator):
    operator.runs_from_cron(dry_run=True)
    world.settings["alerts"]["commands"] = False
    operator.runs_from_cron()
    assert world.telegram.polls == []


def test_commands_need_a_chat():
    with pytest.raises(ValidationError, match=r"alerts\.chat"):
        Settings.model_validate({"alerts": {"commands": True}})


@pytest.fixture
def alert(world, operator):
    """That which tells of a draft."""
    name = "每天早上给全体订阅者的一份很长很长名字的新闻简报" * 2
    world.settings["digests"] = [{"name": name, "at": "21:00", "needs_approval": True}]
    world.run()
    world.run(hours_later=1.1)
    [alert] = operator.messages
    return alert


def digests_in(world):
    return len(world.telegram.posts_in(CHANNEL)) - 1


def test_a_button_approves_the_draft_once(world, operator, alert):
    assert operator.says("/status")[0].buttons == alert.buttons
    [draft] = operator.presses(alert, 1)
    assert METRO in draft.text
    assert draft.buttons == alert.buttons[:1]
    assert not digests_in(world)
    assert "will be sent" in operator.presses(alert)[0].text
    world.run()
    assert "already approved" in operator.presses(alert)[0].text
    world.run()
    assert (digests_in(world), operator.passes_started, len(world.telegram.toasts)) == (1, 1, 3)
    assert operator.says("/status")[0].buttons == []


def rebuild(world):
    services = world.runner().services
    [draft] = waiting_drafts(open_view(services))
    rebuilt = replace(draft, message=replace(draft.message, points=("新的要点",)))
    services.store.commit(save_edition(rebuilt, 86_400))


def test_a_button_does_not_approve_a_rebuilt_draft(world, operator, alert):
    rebuild(world)
    [answer] = operator.presses(alert)
    world.run()
    assert "rebuilt" in answer.text
    assert not digests_in(world)
    operator.presses(answer)
    world.run()
    assert digests_in(world) == 1


def test_nor_one_that_is_rebuilt_while_the_approval_waits(world, operator, alert):
    store = world.runner().services.store
    store.commit([Claim(LEASE_KEY, "a rebuild", 60)])
    operator.presses(alert)
    rebuild(world)
    store.commit([Delete(LEASE_KEY)])
    world.run()
    assert not digests_in(world)


def test_a_late_press_counts_and_an_invented_or_paused_one_does_not(world, operator, alert):
    for data in ("approve", "approve:::", "dismiss:1:2", "💥"):
        assert "no longer exists" in operator.presses(alert, data=data)[0].text
    operator.says("/pause")
    assert "/resume" in operator.presses(alert)[0].text
    operator.says("/resume")
    world.run()
    assert not digests_in(world)
    world.telegram.press(alert)
    world.now += 100
    assert "will be sent" in operator.heard()[0].text


def test_no_other_approval_reaches_the_feed_during_a_pause(world, operator, alert):
    operator.says("/pause")
    services = world.runner().services
    [draft] = waiting_drafts(open_view(services))
    with pytest.raises(CorrectionError, match="resume first"):
        submit(services, OperatorAction(action="approve", event=draft.id))
    assert waiting_drafts(open_view(services)) == [draft]


def test_a_channels_reader_cannot_approve(world, operator, alert):
    world.settings["alerts"]["chat"] = CHANNEL
    [status] = operator.says("/status", chat=CHANNEL)
    assert operator.presses(status, user=STRANGER) == operator.presses(alert) == []
    assert world.telegram.toasts == []
    assert "will be sent" in operator.presses(status, user=OPERATOR)[0].text
