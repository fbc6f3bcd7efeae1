"""Whether someone from TrendRadar gets each hit, once: python -m benchmarks.migration FOLDER

FOLDER holds timelines/. Each keyword file goes through `init --from-trendradar` and a replay of
the week. TrendRadar's rules are written out here, and share no code with hotbrief's.
"""

import argparse
import gzip
import json
import re
import subprocess
import sys
import unicodedata
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import groupby
from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from opencc import OpenCC

from benchmarks.headlines import WEEK
from tests.world.programs import HOTBRIEF

FILES = {
    "companies": "华为\n鸿蒙\n\n小米\n雷军\n!小米粥\n\n比亚迪\n特斯拉\n马斯克"
    "\n\n苹果\niPhone\n!苹果园",
    "stocks": "[GLOBAL_FILTER]\n彩票\n广告\n\n[WORD_GROUPS]\n[大盘]\nA股\n沪指\n港股\n美股\n@5\n\n"
    "黄金\n金价\n@3\n\n+芯片\n英伟达\n存储\n\n/宁德时代|茅台/ => 权重股\n\n+涨\n+板块",
    "patterns": "# 科技\n[模型]\n/\\bAI\\b/\n/open\\s?ai/i => OpenAI\nDeepSeek\n\n"
    "/神舟.{1,4}号/\n卫星\n!/游戏|电竞/\n\n+/\\d+(亿|万)/\n融资\n收购",
    "broad": "中国\n@2\n\n美国\n特朗普\n@1\n\n日本\n韩国",
}
PLATFORMS = (
    "toutiao baidu wallstreetcn-hot thepaper bilibili-hot-search cls-hot ifeng tieba weibo douyin"
    " zhihu"
).split()
BREACHES = ("missing", "extra", "shown twice")
_SIMPLIFIER = OpenCC("t2s")

Term = Callable[[str], object]


@dataclass(eq=False)
class _Group:
    any_of: list[Term] = field(default_factory=list)
    all_of: list[Term] = field(default_factory=list)
    limit: int | None = None


class TheirRules:
    def __init__(self, text: str, flags: int = re.IGNORECASE) -> None:
        self._flags = flags
        self._rejecting: list[Term] = []
        self._groups: list[_Group] = []
        section = "[WORD_GROUPS]"
        for block in text.split("\n\n"):
            lines = [s for s in map(str.strip, block.split("\n")) if s and not s.startswith("#")]
            if lines and re.fullmatch(r"\[.*\]", lines[0]):
                heading = lines.pop(0).upper()
                section = heading if heading in ("[GLOBAL_FILTER]", "[WORD_GROUPS]") else section
            if section == "[GLOBAL_FILTER]":
                self._rejecting += map(_word, lines)
            else:
                self._add_group(lines)

    def matches(self, title: str) -> _Group | None:
        """The first group that takes it."""
        groups = (
            group
            for group in self._groups or [_Group()]
            if all(term(title) for term in group.all_of)
            and (not group.any_of or any(term(title) for term in group.any_of))
        )
        return None if any(term(title) for term in self._rejecting) else next(groups, None)

    def pushed(self, snapshots: list[Any]) -> set[str]:
        """Within @N, if each push holds the best ranked of the titles that are new."""
        seen: set[str] = set()
        pushed: set[str] = set()
        for _, lists in groupby(snapshots, key=lambda snapshot: snapshot["at"]):
            taken: Counter[_Group] = Counter()
            rows = sorted((row for s in lists for row in s["items"]), key=lambda row: row["rank"])
            for title in dict.fromkeys(row["title"] for row in rows if row["title"] not in seen):
                seen.add(title)
                if (group := self.matches(title)) and taken[group] < (group.limit or inf):
                    taken[group] += 1
                    pushed.add(title)
        return pushed

    def _add_group(self, lines: list[str]) -> None:
        group = _Group()
        for line in (line for line in lines if line.startswith("@")):
            group.limit = int(line[1:])
        for line in (line for line in lines if not line.startswith("@")):
            terms = {"!": self._rejecting, "+": group.all_of}.get(line[0], group.any_of)
            text = line[line[0] in "!+" :].partition("=>")[0].strip()
            pattern = re.fullmatch("/(.+)/[a-z]*", text)
            terms.append(re.compile(pattern[1], self._flags).search if pattern else _word(text))
        if group.any_of or group.all_of:
            self._groups.append(group)


def _word(word: str) -> Term:
    return lambda title: word.lower() in title.lower()


def _letters(title: str) -> str:
    """What a reader would call the same title."""
    return re.sub(r"[\W_]", "", _SIMPLIFIER.convert(unicodedata.normalize("NFKC", title).lower()))


def migrated(keywords: str, timeline: Path, until: str) -> list[dict[str, str]]:
    """The decisions of the replay."""
    with TemporaryDirectory() as folder:
        sources = [{"id": name} for name in PLATFORMS]
        theirs = {"platforms": {"api_url": "http://127.0.0.1:9", "sources": sources}}
        Path(folder, "config.yaml").write_text(json.dumps(theirs))
        Path(folder, "frequency_words.txt").write_text(keywords, encoding="utf-8")
        program = [HOTBRIEF, "--config", f"{folder}/config.toml"]
        for command in (
            ["init", "--no-checks", "--no-input", "--from-trendradar", folder],
            ["replay", "--json", "--to", until, str(timeline)],
        ):
            output = subprocess.check_output([*program, *command], text=True)
    return list(map(json.loads, output.splitlines()))


def compare(keywords: str, timeline: Path, until: str = "2100-01-01") -> Counter[str]:
    """Counts distinct titles. A difference that no rule explains is one of `BREACHES`."""
    with gzip.open(timeline, "rt", encoding="utf-8") as lines:
        snapshots = [s for s in map(json.loads, lines) if s["at"] < until]
    titles = {row["title"] for snapshot in snapshots for row in snapshot["items"]}
    theirs = set(filter(TheirRules(keywords).matches, titles))
    decisions = migrated(keywords, timeline, until)
    shown = [d["title"] for d in decisions if d["outcome"] == "watched"]
    copies = Counter(map(_letters, shown))
    last = {_letters(d["title"]): d["outcome"] for d in decisions}
    counts = Counter({"theirs": len(theirs), "shown": len(shown)} | dict.fromkeys(BREACHES, 0))
    counts["shown twice"] = len(shown) - len(copies)
    spellings = Counter(map(_letters, theirs))
    waits = {"held": "still waiting behind @N", "expired": "expired behind @N"}
    for title, count in spellings.items():
        if title in copies:
            counts["other spellings of a shown title"] += count - 1
        else:
            counts[waits.get(last.get(title, ""), "missing")] += count
    pushed = set(map(_letters, TheirRules(keywords).pushed(snapshots)))
    counts.update(
        {"pushed there within @N": len(pushed), "of those not shown": len(pushed - set(copies))}
    )
    beside_chinese = TheirRules(keywords, re.IGNORECASE | re.ASCII)
    for title in (title for title in shown if _letters(title) not in spellings):
        counts["only here: \\b beside Chinese" if beside_chinese.matches(title) else "extra"] += 1
    return counts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--file", choices=FILES, help="only this keyword file")
    arguments = parser.parse_args()
    timeline = arguments.folder.resolve() / WEEK
    missed = False
    for name in [arguments.file] if arguments.file else FILES:
        counts = compare(FILES[name], timeline)
        print(f"{name}: {', '.join(f'{what} {n}' for what, n in counts.items())}", flush=True)
        missed |= any(counts[breach] for breach in BREACHES)
    return missed


if __name__ == "__main__":
    sys.exit(main())
