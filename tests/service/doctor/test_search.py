import pytest

from service.doctor.examination import examine
from tests.world.search import KEYS, NO_CREDIT
from tests.world.server import Answer


def searches(world):
    world.hot_list("青岚市地铁5号线开通")
    services = world.runner().services
    found = examine(services, send=False)
    services.store.close()
    return [result for result in found if result.subject.startswith("search ")]


def add(world, kind, key):
    world.settings["search"].append({"kind": kind, "url": world.search.url, "api_key": key})


def test_when_no_engine_answers_bocha_and_zhipu_are_suggested(world):
    world.search.fault = Answer(status=404)
    [result] = searches(world)
    assert "check its `url`" in result.fix
    assert 'kind = "bocha" or "zhipu"' in result.fix


def test_a_bad_key_beside_an_engine_that_answers_gets_only_its_own_fix(world):
    add(world, "zhipu", "a-wrong-key")
    sound, refused = searches(world)
    assert (sound.status, refused.status) == ("ok", "failure")
    assert "`api_key`" in refused.fix
    assert "bocha" not in refused.fix


@pytest.mark.parametrize(("kind", "other"), [("bocha", "zhipu"), ("zhipu", "bocha")])
def test_no_credit_is_named_and_only_the_other_vendor_is_suggested(world, kind, other):
    world.settings["search"] = []
    add(world, kind, KEYS[kind])
    world.search.fault = NO_CREDIT[kind]
    [result] = searches(world)
    assert "top up" in result.fix
    assert f'kind = "{other}",' in result.fix
