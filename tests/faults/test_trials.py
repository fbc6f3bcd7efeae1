"""Quick versions of the trials in docs/contributing/measurements.md."""

import pytest

from benchmarks.faults import crashes, freezes, replicas, year
from benchmarks.faults.audit import BREACHES, audit, audit_doubts, breaches
from benchmarks.faults.child import drain
from benchmarks.faults.rig import STORES, rigged
from tests.world.server import HANG_UP


@pytest.mark.parametrize("store", STORES)
def test_no_fault_loses_or_doubles_a_post(store):
    result = crashes.run(store, faults=45, lanes=5, seed=1)
    assert result.breaches == {}
    for place in ("after _merge_batch:", "after SendLog.sending:", "before SendLog.arrived:"):
        assert any(swept.startswith(place) for swept in result.swept)


def test_without_an_alert_chat_no_fault_doubles_a_post_or_loses_one_untold():
    result = crashes.run("sqlite", faults=45, lanes=5, seed=1, probing=False)
    assert result.breaches == {}
    assert result.counts["left in doubt"]


def test_no_fault_loses_or_doubles_a_hit_or_a_post_of_a_batch():
    result = crashes.run("sqlite", faults=20, lanes=4, seed=1, packed=True)
    assert result.breaches == {}
    assert result.counts["in a message with others"] > result.counts["hits"] > 0


@pytest.mark.parametrize(("resend", "breach"), [(True, "doubled"), (False, "lost")])
def test_each_title_of_a_doubtful_batch_is_audited_and_told(resend, breach):
    with rigged("sqlite", "1", packed=True) as rig:
        telegram = rig.world.telegram
        rig.world.settings["alerts"] = {"url": rig.world.sites.serve("/alerts", "ok")}
        rig.world.settings["telegram"]["resend_unknown"] = resend
        fault = (lambda call: telegram.handle(call) and HANG_UP) if resend else HANG_UP
        telegram.faults = [None, fault]  # the watch message goes first
        drain(rig)
        assert breaches(audit(rig)) == {breach: 2}
        assert audit_doubts(rig)["untold"] == 0


@pytest.mark.parametrize(("resend", "breach"), [(True, "doubled"), (False, "lost")])
def test_the_audit_sees_what_goes_wrong_without_an_alert_chat(resend, breach):
    with rigged("sqlite", "1") as rig:
        telegram = rig.world.telegram
        del rig.world.settings["alerts"]
        rig.world.settings["telegram"]["resend_unknown"] = resend
        assert breaches(audit(rig)) == {"lost": 2, "without an outcome": 2}
        telegram.faults = [(lambda call: telegram.handle(call) and HANG_UP) if resend else HANG_UP]
        drain(rig)
        assert breaches(audit(rig)) == {breach: 1}
        assert audit_doubts(rig)["untold"] == (not resend)


def test_replicas_under_200_triggers_double_nothing_and_stay_healthy():
    result = replicas.run(triggers_each=2, seed=1)
    assert breaches(result.counts) == {}
    assert (result.triggers.keys(), result.health.keys()) == ({200, 429}, {200})


def test_a_holder_that_was_frozen_sends_and_commits_nothing():
    only = ("before _merge_batch:", "after SendLog.sending:", "during forwardMessage")
    counts, _ = freezes.run(lanes=3, seed=1, only=only)
    assert breaches(counts, BREACHES + freezes.BREACHES) == {}
    assert counts["freezes"] >= len(only)


@pytest.mark.parametrize("store", STORES)
def test_the_store_stops_growing_at_retention(store):
    days = list(year.run(store, days=24, passes_a_day=3, retention_days=7, seed=1))
    assert max(year.growth(days[11:17], days[17:]).values()) < year.MOST_GROWTH
    assert year.growth(days[:3], days[3:6])["ledger"] > year.MOST_GROWTH
    assert not any(day.counts["keys without an expiry"] for day in days)
    assert all(day.counts["posts"] for day in days)
