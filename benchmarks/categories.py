"""The lexicon against Weibo's own categories: python -m benchmarks.categories FOLDER

FOLDER holds weibo-categories.tsv, with the columns title and weibo_category. The lexicon is given
the titles alone. Its errors were studied on the even rows only, so the odd rows are the fair test.
"""

import argparse
import csv
from dataclasses import dataclass
from pathlib import Path

from service.editorial import CATEGORIES, Lexicon

LIGHT = frozenset({"entertainment", "sports"})
# Weibo has no categories for safety, policy or world. It files them under 社会 and 时事, and
# e-sports matches under 游戏, so for those rows any of several answers is right. Rows of a category
# not listed are left out.
ACCEPTED = {
    label: frozenset(ours.split())
    for ours, labels in {
        "entertainment": "明星 综艺 电视剧 电影 音乐 动漫 搞笑 萌宠 时尚 情感",
        "entertainment sports": "游戏",
        "sports": "体育 运动健身",
        "tech": "科技 互联网 数码 IT技术 汽车",
        "finance": "财经",
        "science": "科普 健康",
        "society": "教育 职场",
        "society safety policy world": "社会",
        "policy world": "时事 军事",
    }.items()
    for label in labels.split()
}

Answer = tuple[str | None, frozenset[str]]
"""What the lexicon said, and what would have been right."""


@dataclass(frozen=True)
class Figures:
    said: int
    rightly_said: int
    rows: int
    found: int

    @property
    def precision(self) -> float | None:
        return self.rightly_said / self.said if self.said else None

    @property
    def recall(self) -> float | None:
        return self.found / self.rows if self.rows else None


def measure(folder: Path) -> dict[str, dict[str, Figures]]:
    """Figures by category, for the "odd", "even" and "all" rows. The first title is row 1."""
    with (folder / "weibo-categories.tsv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    parts = {"odd": rows[::2], "even": rows[1::2], "all": rows}
    return {part: by_category(answers_for(chosen)) for part, chosen in parts.items()}


def answers_for(rows: list[dict[str, str]]) -> list[Answer]:
    lexicon = Lexicon()
    answers = []
    for row in rows:
        if accepted := ACCEPTED.get(row["weibo_category"].partition("-")[0]):
            category = lexicon.classify([row["title"]])
            answers.append((category.name if category else None, accepted))
    return answers


def by_category(answers: list[Answer]) -> dict[str, Figures]:
    """A category that Weibo lacks has no rows of its own, so only the pooled line has a recall."""
    pools = {name: frozenset({name}) for name in CATEGORIES} | {
        "general news": ACCEPTED["社会"],
        "light": LIGHT,
    }
    return {name: figures(answers, pool) for name, pool in pools.items()}


def figures(answers: list[Answer], pool: frozenset[str]) -> Figures:
    said = [accepted for answer, accepted in answers if answer in pool]
    rows = [answer for answer, accepted in answers if accepted <= pool]
    return Figures(
        said=len(said),
        rightly_said=sum(bool(accepted & pool) for accepted in said),
        rows=len(rows),
        found=sum(answer in pool for answer in rows),
    )


def share(value: float | None, total: int) -> str:
    return f"{'-' if value is None else f'{value:.1%}':>7} of {total:<4}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    try:
        parts = measure(parser.parse_args().folder)
    except OSError as error:
        parser.error(str(error))
    for part, categories in parts.items():
        print(f"{part + ' rows':16}{'precision':16}recall")
        for name, of in categories.items():
            print(f"{name:14}{share(of.precision, of.said)} {share(of.recall, of.rows)}".rstrip())
        print()


if __name__ == "__main__":
    main()
