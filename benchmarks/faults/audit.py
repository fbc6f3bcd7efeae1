"""Compares what was listed with what Telegram got, and with what the store recorded."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise

from benchmarks.faults.newsroom import headlines_in
from benchmarks.faults.rig import Rig
from service.common.reasons import code_of
from service.store.ledger import read_ledger
from service.store.reports import REPORT_INDEX, REPORTS
from tests.world.telegram import CHANNEL, Post

BREACHES = ("lost", "doubled", "without an outcome", "unfinished", "misplaced")
_ENDINGS = ("posted", "follow_up", "watched", "unknown", "failed", "expired")


def audit(rig: Rig, deleted: Iterable[Post] = ()) -> Counter[str]:
    """Counts titles, with every one of `BREACHES`. A post that an admin `deleted` did arrive."""
    posts_with = _posts_by_word(rig, deleted)
    ended = {d.title for d in read_ledger(rig.store) if d.outcome in _ENDINGS}
    counts = Counter(unfinished=len(rig.backlog()))
    for title in (*rig.newsroom.titles, *rig.newsroom.hits):
        copies = [posts_with[word] for word in title.split()]
        parts = list({found[0].id: found[0] for found in copies if found}.values())
        answered = parts[0].reply_to if parts else None
        # A message has one reply for all that it holds.
        originals = map(rig.newsroom.originals.get, headlines_in(parts[0]) if parts else ())
        is_reply_wrong = answered and set(originals).isdisjoint(headlines_in(answered))
        counts.update(
            {
                "titles": 1,
                "hits": title in rig.newsroom.hits,
                "in a message with others": any(headlines_in(part)[1:] for part in parts),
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


def audit_doubts(rig: Rig, deleted: Iterable[Post] = ()) -> Counter[str]:
    """A title that may be lost must be in the ledger, in a report, and in an alert to /alerts."""
    posts_with, store = _posts_by_word(rig, deleted), rig.store
    doubted = {d.title for d in read_ledger(store) if code_of(d.reason) == "may_have_arrived"}
    reports = REPORTS.load(store, (name for name, _ in store.members(REPORT_INDEX))).values()
    problems = " ".join(line for report in reports for line in report.outputs.get("problems", ()))
    alerts = " ".join(call.json["body"] for call in rig.world.sites.calls if call.path == "/alerts")
    titles = (*rig.newsroom.titles, *rig.newsroom.hits)
    lost = {t for t in titles if not all(posts_with[word] for word in t.split())}
    names = {title.split()[0].lstrip("@") for title in doubted}
    unreported = {name for name in names if name not in problems}
    # A long alert ends with the number of lines that it leaves to the report.
    cut = sum(map(int, re.findall(r"… \+(\d+)", alerts)))
    unalerted = sum(name not in alerts for name in names - unreported)
    return Counter(
        {
            "left in doubt": len(doubted),
            "lost unnoticed": len(lost - doubted),
            "untold": len(unreported) + max(0, unalerted - cut),
        }
    )


def _posts_by_word(rig: Rig, deleted: Iterable[Post]) -> defaultdict[str, list[Post]]:
    posts = [post for post in (*rig.world.telegram.posts_in(CHANNEL), *deleted) if post.form]
    posts_with = defaultdict(list)
    for post in posts:
        for word in " ".join(headlines_in(post)).split():
            posts_with[word].append(post)
    return posts_with


def breaches(counts: Counter[str], names: Iterable[str] = BREACHES) -> dict[str, int]:
    return {name: counts[name] for name in names if counts[name]}
