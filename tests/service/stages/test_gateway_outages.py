"""An outage is not a verdict on each post."""

import pytest

from service.pipeline import execution
from service.stages.deliver.send_log import SendLog
from service.store.protocol import StoreError
from tests.world.chats import TOKEN, URLS, Chats
from tests.world.mail import MailServer, hang_up, trust_the_authority
from tests.world.server import HANG_UP, Answer
from tests.world.telegram import CHANNEL, FORUM, TOPIC, is_ping, refusal

TITLES = ["青岚市地铁5号线开通", "澄川县发生4.8级地震", "星槎卫星升空", "望舒银行降息"]
FIRST = TITLES[0]
BAD_GATEWAY = refusal(502, "Bad Gateway")


@pytest.fixture(autouse=True)
def _without_an_alert_chat(world):
    world.settings |= {"search": [], "models": []}
    world.settings["alerts"] = {"url": world.sites.serve("/alerts", "ok")}
    world.channel["max_first_pass"] = 10
    world.hot_list(*TITLES)


@pytest.fixture
def chats(world, monkeypatch):
    use(world, kind="apprise", url=URLS["wecom"], seconds_between_posts=0)
    with Chats(monkeypatch) as server:
        yield server


def use(world, **destination):
    del world.channel["chat"]
    world.channel |= destination


def unknown(world):
    return [decision.title for decision in world.decisions() if decision.outcome == "unknown"]


def alerts(world):
    return [call.json["body"] for call in world.sites.calls if call.path == "/alerts"]


def sends(world):
    return [call for call in world.telegram.calls if "send" in call.path and not is_ping(call)]


def crash_at(monkeypatch, owner, name):
    """The pass stores nothing more, as if it were killed."""

    def fail(*_):
        raise StoreError("it is gone")

    def crash(*_):
        monkeypatch.setattr("service.context.run.Pass.commit", fail)
        monkeypatch.setattr("service.pipeline.execution.alert", fail)
        fail()

    monkeypatch.setattr(owner, name, crash)


@pytest.mark.usefixtures("on_each_store")
@pytest.mark.parametrize("answer", [BAD_GATEWAY, HANG_UP, Answer("<h1>Welcome</h1>")])
def test_only_the_first_post_is_in_doubt_and_it_is_told(world, caplog, answer):
    world.telegram.intercept = answer
    first, later = world.run(), world.run(hours_later=6)
    assert "posts wait until it answers" in later.error
    world.telegram.intercept = None
    assert world.run().status == "succeeded"
    assert (unknown(world), world.telegram.headlines()) == ([FIRST], TITLES[1:])
    assert sum(FIRST in alert for alert in alerts(world)) == 1
    assert FIRST in " ".join(first.outputs["problems"])
    assert FIRST in caplog.text


def test_a_resend_waits_for_the_answer_too(world):
    world.settings["telegram"]["resend_unknown"] = True
    world.telegram.intercept = BAD_GATEWAY
    assert FIRST in " ".join(world.run().outputs["problems"])
    world.telegram.intercept = None
    world.run()
    assert sorted(world.telegram.headlines()) == sorted(TITLES)


def test_channels_in_one_chat_share_its_outage_and_its_ping(world):
    forum = world.channel | {"chat": FORUM}
    world.settings["channels"] = [forum, forum | {"name": "topic", "topic": TOPIC}]
    world.telegram.intercept = BAD_GATEWAY
    world.run()
    assert [is_ping(call) for call in world.telegram.calls] == [False, True]


def test_a_crash_during_one_channels_send_holds_the_other_in_its_chat(world, monkeypatch):
    forum = world.channel | {"chat": FORUM}
    world.settings["channels"] = [forum, forum | {"name": "topic", "topic": TOPIC}]
    world.telegram.faults, world.telegram.intercept = [None], HANG_UP
    with monkeypatch.context() as patch:
        crash_at(patch, SendLog, "doubted")
        world.run()
    world.run()
    assert (len(sends(world)), unknown(world)) == (2, [FIRST])


def test_a_doubt_is_told_by_the_next_pass_if_its_own_died_first(world, monkeypatch):
    world.telegram.faults = [BAD_GATEWAY]
    with monkeypatch.context() as patch:
        crash_at(patch, execution, "judge_delivery")
        world.run()
    assert (unknown(world), alerts(world)) == ([FIRST], [])
    assert FIRST in world.run().error
    assert world.run().status == "succeeded"
    assert sum(FIRST in alert for alert in alerts(world)) == 1


def test_a_gateway_that_answers_only_get_me_costs_two_posts(world):
    handle = world.telegram.handle
    world.telegram.intercept = lambda call: BAD_GATEWAY if "send" in call.path else handle(call)
    for _ in range(3):
        world.run(hours_later=2)
    world.telegram.intercept = None
    world.run()
    assert (unknown(world), world.telegram.headlines()) == (TITLES[:2], TITLES[2:])


@pytest.mark.parametrize("status", [403, 404, 405])
def test_a_relay_that_lets_only_sends_through_is_not_blocked(world, status):
    handle = world.telegram.handle
    world.telegram.faults = [BAD_GATEWAY]
    world.telegram.intercept = lambda c: Answer("no", status) if is_ping(c) else handle(c)
    world.run()
    assert world.telegram.headlines(CHANNEL) == TITLES[1:]


def test_where_only_a_post_can_tell_each_loss_earns_a_longer_rest(world, monkeypatch, tmp_path):
    monkeypatch.setattr("service.common.timing.Deadline.sleep", lambda *_: None)
    world.settings["telegram"]["settle_seconds"] = 10
    trust_the_authority(monkeypatch, tmp_path)
    with MailServer() as mail:
        use(world, kind="email", **mail.settings)
        mail.replies["DATA"] = hang_up
        tried = [world.run(hours_later=m / 60) and len(mail.letters) for m in (0, 1, 5, 6)]
        assert tried == [2, 2, 3, 3]
        mail.replies.clear()
        assert world.run(hours_later=0.2).outputs["posted"] == 1


def test_a_mail_server_that_is_down_gets_no_second_letter(world, monkeypatch, tmp_path):
    async def go_down(server):
        mail.replies["MAIL"] = hang_up
        return await hang_up(server)

    trust_the_authority(monkeypatch, tmp_path)
    with MailServer() as mail:
        use(world, kind="email", **mail.settings)
        mail.replies["DATA"] = go_down
        world.run()
        world.run()
        mail.replies.clear()
        world.run()
        assert ([letter["Subject"] for letter in mail.letters], unknown(world)) == (TITLES, [FIRST])


def test_an_apprise_service_is_pinged_without_a_message_or_a_secret(world, chats):
    chats.fault = Answer(status=502)
    world.run()
    world.run(hours_later=2)
    pings = [(call.method, call.target, call.body) for call in chats.calls[1:]]
    assert pings == [("OPTIONS", "/qyapi.weixin.qq.com/", b"")] * 2
    chats.fault = None
    world.run()
    assert (unknown(world), len(chats.texts)) == ([FIRST], 3)


def test_a_service_that_fails_only_pings_is_not_blocked_for_ever(world, chats):
    chats.fault = lambda c: {"errcode": 0} if c.body and len(chats.calls) > 1 else HANG_UP
    assert [world.run(hours_later=2).outputs["posted"] for _ in range(3)] == [0, 0, 3]


@pytest.mark.parametrize(("root", "minutes"), [(404, 0), (501, 0), (502, 16)])
def test_a_webhook_is_pinged_at_its_root_and_loses_nothing(world, root, minutes):
    hook = world.sites.serve(f"/{TOKEN}", Answer(status=502))
    use(world, kind="webhook", url=hook.replace("//", "//me:password@") + "?key=1")
    world.sites.serve("/", Answer(status=502))
    world.run()
    world.run()
    calls = [call for call in world.sites.calls if call.path not in ("/weibo", "/alerts")]
    assert [(call.method, call.target) for call in calls[1:]] == [("OPTIONS", "/")] * 2
    assert "Authorization" not in calls[1].headers
    world.sites.pages |= {f"/{TOKEN}": "", "/": Answer(status=root)}
    assert world.run(hours_later=minutes / 60).outputs["posted"] == len(TITLES)
