from service.api.dify import blocking_body
from service.store.reports import REPORTS
from tests.world.server import Answer

METRO = "青岚市地铁5号线开通"


def stored_size(world, report):
    return len(world.runner().services.store.values([REPORTS.key(report.id)])[0].encode())


def test_large_inputs_are_counted_and_not_kept(world):
    world.hot_list(METRO)
    report = world.run(inputs={"note": "x" * 900_000, "by": "cron"})
    assert report.inputs == {"by": "cron", "left_out": 1}
    assert stored_size(world, world.run(inputs=dict.fromkeys(map(str, range(50_000))))) < 5000


def test_many_problems_are_counted_and_not_kept(world):
    world.hot_list(METRO)
    for number in range(120):
        world.source(f"gone{number}", "feed", Answer(status=404))
    report = world.run()
    assert (len(report.outputs["problems"]), report.outputs["left_out"]) == (30, {"problems": 90})
    assert report.error.endswith("; and 90 more")
    assert blocking_body(report)["data"]["exceptions_count"] == 120
    assert stored_size(world, report) < 6000
