"""What thousands of keywords cost a pass: python -m benchmarks.keywords

Compares the processor time of `hotbrief run`, start-up included, with and without them. Needs
redis-server.
"""

import argparse
import json
import random
import resource
import statistics
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from benchmarks.speed import STORES
from tests.world.programs import HOTBRIEF, RedisServer, to_toml
from tests.world.sites import Sites, rss

CHANNELS, WORDS, ENTRIES = 20, 5000, 200
ROUNDS = 3
MOST_TIMES = 2
CHARACTERS = "青岚港松川米禾望舒澄县云溪桥山河湖海风雨林田石泉镇城园路灯船车站仓谷茶果花木竹"

_random = random.Random(1)


def invented(length: int, characters: str = CHARACTERS) -> str:
    return "".join(_random.choices(characters, k=length))


def keyword_lines(characters: str = CHARACTERS) -> list[str]:
    words: set[str] = set()
    while len(words) < WORDS:
        words.add(invented(_random.randint(4, 6), characters))
    return sorted(words)


def entries_with(words: list[str]) -> list[dict[str, str]]:
    """Every second title has one of the words."""
    return [
        {
            "title": invented(14) + (_random.choice(words) if n % 2 else invented(5)),
            "link": f"https://blog.example/{n}",
        }
        for n in range(ENTRIES)
    ]


def cpu_seconds(store: str, entries: list[dict[str, str]], keywords: str, own: bool) -> float:
    """Of the pass that finds the entries new. With `own`, each channel adds a word of its own."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        sites, url = stack.enter_context(Sites()), f"sqlite:///{folder}/store.db"
        if store == "redis":
            url = (redis := RedisServer(folder)).url
            stack.callback(redis.stop)
        (folder / "words.txt").write_text(keywords, encoding="utf-8")
        shared = {"keyword_file": "words.txt"} if keywords else {}
        settings = {
            "store": {"url": url},
            "sources": [{"name": "blog", "kind": "feed", "url": sites.serve("/blog", rss())}],
            "search": [],
            "articles": {"max_per_pass": 0},
            "channels": [
                {"name": f"c{n}", "exclude": [f"彩票{n}"] * own, **shared} for n in range(CHANNELS)
            ],
        }
        (folder / "config.toml").write_text(to_toml(settings), encoding="utf-8")
        command = [HOTBRIEF, "--config", str(folder / "config.toml"), "run", "--json"]
        subprocess.run(command, capture_output=True, check=True)
        sites.serve("/blog", rss(*entries))
        before = children_seconds()
        output = subprocess.run(command, capture_output=True, check=True).stdout
        seconds = children_seconds() - before
        data = json.loads(output)["data"]
        assert (data["status"], data["outputs"]["new"]) == ("succeeded", ENTRIES), data
        assert data["outputs"]["posted"] == 5 * CHANNELS, data
        return seconds


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--store", choices=STORES, help="only this store")
    only = parser.parse_args().store
    words = keyword_lines()
    entries = entries_with(words)
    mixed = [f"/{w[:2]}.?{w[2:]}/" if n % 10 == 0 else w for n, w in enumerate(words)]
    cases = {
        "none": ("", False),
        f"{WORDS} words": ("\n\n".join(words), False),
        "and a word for each channel": ("\n\n".join(words), True),
        "with a tenth as patterns": ("\n\n".join(mixed), False),
    }
    missed = False
    for store in [only] if only else STORES:
        rounds = [[cpu_seconds(store, entries, *c) for c in cases.values()] for _ in range(ROUNDS)]
        medians = list(map(statistics.median, zip(*rounds, strict=True)))
        for name, seconds in zip(cases, medians, strict=True):
            print(f"{store:7}{name:28}{seconds:5.2f} s, {seconds / medians[0]:.2f} times")
        missed |= max(medians) > MOST_TIMES * medians[0]
    return missed


if __name__ == "__main__":
    sys.exit(main())
