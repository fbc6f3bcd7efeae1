"""`doctor` warns of a watched word that matches a large share of the rows."""

import pytest

from service.doctor.examination import examine


def warnings(world):
    services = world.runner().services
    found = [result for result in examine(services, False) if result.subject == "watches"]
    services.store.close()
    assert all(result.status == "warning" and "longer word" in result.fix for result in found)
    return [result.detail for result in found]


@pytest.fixture(autouse=True)
def _no_helpers(world):
    world.settings |= {"search": [], "models": []}


def listed(world, matching, rows):
    titles = [f"{'青岚' if n < matching else '澄川'}第{n}条街开放" for n in range(rows)]
    for start in range(0, rows, 50):
        world.hot_list(*titles[start : start + 50], name=f"list{start}")


def test_a_broad_word_is_named_once_with_its_share_and_nothing_is_fetched_twice(world):
    world.channel["watch"] = ["第7条", "青岚"]
    world.settings["channels"].append({"name": "team", "watch": world.channel["watch"]})
    listed(world, 21, 100)
    assert warnings(world) == [
        "`青岚` matches 20 of the 100 rows listed now (20%), and may flood main, team"
    ]
    assert len(world.sites.calls) == 2


@pytest.mark.parametrize(("matching", "rows"), [(5, 5), (7, 50), (8, 300)])
def test_a_handful_of_rows_or_a_small_share_is_no_alarm(world, matching, rows):
    world.channel["watch"] = ["青岚"]
    listed(world, matching, rows)
    assert warnings(world) == []


@pytest.mark.parametrize("narrowing", [{"sources": ["list50"]}, {"exclude": ["开放"]}])
def test_rows_that_the_channel_would_not_show_do_not_count(world, narrowing):
    world.channel |= {"watch": ["青岚"], **narrowing}
    listed(world, 20, 100)
    assert warnings(world) == []
