"""A quick case of benchmarks/migration.py."""

from benchmarks.headlines import WEEK
from benchmarks.migration import BREACHES, FILES, TheirRules, compare


def test_their_rules_are_as_its_users_know_them():
    rules = TheirRules(
        "[global_filter]\n/彩票/\n\n[WORD_GROUPS]\n+港口\n大米\n@1\n\n/\\bai\\b/\n!广告"
    )
    titles = [
        "港口大米",
        "大米",
        "港口大米广告",
        "AI 上岗",
        "AI上岗",
        "港口大米彩票",
        "港口大米/彩票/",
    ]
    assert list(filter(rules.matches, titles)) == ["港口大米", "AI 上岗", "港口大米彩票"]


def test_someone_who_migrates_gets_each_real_hit_once(real_data):
    counts = compare(FILES["companies"], real_data / WEEK, until="2025-11-04")
    assert counts["shown"] == counts["theirs"] - counts["other spellings of a shown title"] > 10
    assert not any(counts[breach] for breach in BREACHES)
