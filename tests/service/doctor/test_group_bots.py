import pytest


@pytest.mark.parametrize(("options", "status"), [((), 0), (("--send",), 1)])
def test_a_group_bot_set_up_as_a_webhook_is_not_ok(world, options, status):
    url = world.sites.serve("/robot/send", {"errcode": 300001, "errmsg": "bad token"})
    world.settings["channels"] = [{"kind": "webhook", "url": url}]
    world.settings |= {"search": [], "models": []}
    world.hot_list("青岚市地铁5号线开通")
    result = world.cli("doctor", *options)
    assert (result.returncode, "dingtalk://" in result.stdout) == (status, True)
