"""A day with one slow model: python -m benchmarks.slow_model [--minutes 10 60]

The method is in docs/contributing/measurements.md.
"""

import argparse
import logging
import random
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import product

from benchmarks.world import a_world
from service.config.models import ModelSettings
from service.config.settings import Settings
from service.store.reports import Report
from tests.service.models.slow import Slow, has_brief, with_evidence
from tests.world.telegram import CHANNEL, OPERATOR
from tests.world.world import World

ANSWER_SECONDS = 40
SPEED_UP = 40
TARGET = 0.9
# How many stories break together, by hour. The first are listed before the first pass.
BURSTS = {0: 3, 2: 1, 6: 2, 7: 5, 8: 3, 9: 1, 11: 2, 12: 6, 14: 1, 16: 2, 18: 7, 19: 3, 21: 4}
_PLACES = ["".join(pair) for pair in product("青澄望南北西栖云", "岚川舒浦麓塘")]
_HAPPENINGS = (
    ("市地铁新线开通运营", "市地铁迎来首批乘客"),
    ("港口恢复通航", "港口首艘货轮靠岸"),
    ("水库开闸放水", "水库下游开始春灌"),
    ("机场扩建工程完工", "机场新航站楼亮相"),
    ("银行下调存款利率", "银行存款利息变少了"),
    ("大学发布新型电池", "大学电池研究有进展"),
    ("老街的新模样", "老街变了样"),
)


def stories(seed: int) -> Iterator[tuple[float, str, str]]:
    """The minute at which each is listed, its title, and how a second list words it."""
    chance = random.Random(seed)
    places = iter(chance.sample(_PLACES, len(_PLACES)))
    for hour, count in BURSTS.items():
        minute = hour and 60 * hour + chance.uniform(0, 50)
        for _ in range(count):
            place, (title, reworded) = next(places), chance.choice(_HAPPENINGS)
            yield minute, place + title, place + reworded


def a_day(world: World, minutes: int, seed: int) -> Iterator[Report]:
    model, slow = world.settings["models"][0], Slow(world.models, ANSWER_SECONDS / SPEED_UP)
    del model["tier"], world.channel["categories"]
    model["timeout_seconds"] = ModelSettings(name="").timeout_seconds / SPEED_UP
    world.settings["pass_seconds"] = Settings().pass_seconds / SPEED_UP
    with_evidence(world)
    world.now += 4 * 3600  # midnight
    day = list(stories(seed))
    for minute in range(0, 24 * 60, minutes):
        world.hot_list(*[title for at, title, _ in reversed(day) if at <= minute][:20])
        late = [title for at, _, title in reversed(day[::2]) if at + 30 <= minute]
        world.hot_list(*late[:20] or [day[0][1]], name="second")
        yield world.run(minutes / 60 * bool(minute))
        slow.wait_until_idle()


def share_with_brief(minutes: int, seed: int) -> float:
    with a_world() as world:
        reports = list(a_day(world, minutes, seed))
    posts = world.telegram.posts_in(CHANNEL)
    briefs = sum(map(has_brief, posts))
    calls = [call for report in reports for call in report.outputs["calls"]]
    print(
        f"a pass every {minutes} minutes: {briefs} of {len(posts)} posts have a brief"
        f" ({briefs / len(posts):.0%})\n"
        f"  calls: {dict(Counter(call['task'] for call in calls))},"
        f" {sum(bool(call['error']) for call in calls)} of them unanswered\n"
        f"  passes: {dict(Counter(str(report.status) for report in reports))},"
        f" alerts: {len(world.telegram.posts_in(OPERATOR))}"
    )
    return briefs / len(posts)


def warm_up() -> None:
    """Loading the libraries is not scaled, and would take most of the first pass."""
    with a_world() as world:
        world.hot_list("青岚市地铁5号线开通", "青岚地铁迎来首批乘客")
        world.run()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, nargs="+", default=[10, 60], help="between passes")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    warm_up()
    return min(share_with_brief(minutes, arguments.seed) for minutes in arguments.minutes) < TARGET


if __name__ == "__main__":
    sys.exit(main())
