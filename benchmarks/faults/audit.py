"""Compares what was listed with what Telegram got, and with what the store recorded."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise

from benchmarks.faults.rig import Rig
from service.store.ledger import read_ledger
from tests.world.telegram import CHANNEL, Post

BREACHES = ("lost", "doubled", "without an outcome", "unfinished", "misplaced")
_ENDINGS = ("posted", "follow_up", "unknown", "failed", "expired")
_PART_NUMBER = re.compile(r"\(\d+/\d+\)\n")


def audit(rig: Rig, deleted: Iterable[Post] = ()) -> Counter[str]:
    """Counts titles, with every one of `BREACHES`. A post that an admin `deleted` did arrive."""
    posts = [post for post in (*rig.world.telegram.posts_in(CHANNEL), *deleted) if post.form]
    posts_with = defaultdict(list)
    for post in posts:
        for word in _PART_NUMBER.sub("", post.text).partition("\n")[0].split():
            posts_with[word].append(post)
    ended = {d.title for d in read_ledger(rig.store) if d.outcome in _ENDINGS}
    counts = Counter(unfinished=len(rig.backlog()))
    for title in rig.newsroom.titles:
        copies = [posts_with[word] for word in title.split()]
        parts = list({found[0].id: found[0] for found in copies if found}.values())
        answered = parts[0].reply_to if parts else None
        is_reply_wrong = answered and answered.headline != rig.newsroom.originals.get(title)
        counts.update(
            {
                "titles": 1,
                "in several parts": len(parts) > 1,
                "replies": bool(answered),
                "edited": any(part.edits for part in parts),
                "lost": not all(copies),
                "doubled": any(len(found) > 1 for found in copies),
                "without an outcome": title not in ended,
                "misplaced": bool(is_reply_wrong) or any(a.id > b.id for a, b in pairwise(parts)),
            }
        )
    return Counter({name: int(count) for name, count in counts.items()})


def breaches(counts: Counter[str], names: Iterable[str] = BREACHES) -> dict[str, int]:
    return {name: counts[name] for name in names if counts[name]}
