import json
from dataclasses import dataclass

import pytest

from channels.channel import Unusable
from scrapers import Blocked, ScrapeError
from service.common.reasons import Reason, Text, about, cleaned, reason_of, worded
from service.store.table import Table


@dataclass
class Record:
    reason: Text


def test_a_reason_is_stored_as_data_and_worded_later(world):
    inner = Reason("score", "{value:.1f} = {parts: + }", value=1.25, parts={"a": 1.0, "b": 0.25})
    reason = Reason("held", "{why}; {names:, }", "wait {n} s", why=inner, names=("{x}", "y"), n=3)
    table, store = Table("test", Record), world.runner().services.store
    store.commit([table.put("a", Record(reason), 60)])
    assert table.get(store, "a").reason == reason
    assert str(table.get(store, "a").reason) == "1.2 = a 1.00 + b 0.25; {x}, y: wait 3 s"


def test_rewording_a_reason_does_not_make_it_another():
    assert Reason("late", "{n} s late", n=1) == Reason("late", "late by {n} s", n=1)
    assert Reason("late", "{n} s late", n=1) != Reason("late", "{n} s late", n=2)


def test_a_private_scrapers_words_are_no_template():
    error = ScrapeError("got {'key': 'hunter2'}")
    assert str(error) == str(reason_of(error)) == "got {'key': 'hunter2'}"
    assert str(cleaned(reason_of(error), lambda text: text.replace("hunter2", "***"))) == (
        "got {'key': '***'}"
    )


def test_a_secret_is_masked_however_deep_it_lies():
    reason = about("channel", Unusable("says {words}", fix="check it", words="hunter2"))
    masked = cleaned(reason, lambda text: text.replace("hunter2", "***"))
    assert str(masked) == "channel: says ***: check it"


def test_a_nested_reason_is_translated_and_an_unknown_one_stays_english():
    reason = about("x", Reason("recovered", "The scheduler starts passes again."))
    assert worded(reason, "zh") == "x：定时触发"
    assert worded(Reason("new", "not in the catalogue"), "zh") == "not in the catalogue"


def test_a_decision_gives_its_code_beside_its_words(world):
    world.channel["exclude"] = ["地铁"]
    world.hot_list("青岚市地铁5号线开通")
    world.run()
    [decision] = json.loads(world.cli("why", "青岚", "--json").stdout)
    assert (decision["reason_code"], decision["reason"][:16]) == ("exclude", "a title has `地铁`")


class WithItsOwnFields(ScrapeError):
    def __init__(self, words):
        super().__init__(words)
        self.code, self.values = 403, [words]


class WithItsOwnWords(ScrapeError):
    def __init__(self, words):
        self.words = words

    def __str__(self):
        return self.words


@pytest.mark.parametrize("kind", [WithItsOwnFields, WithItsOwnWords, lambda w: Blocked([w, None])])
def test_any_error_of_a_private_scraper_is_masked_and_can_be_stored(world, kind):
    reason = cleaned(reason_of(kind("bad hunter2")), lambda text: text.replace("hunter2", "***"))
    table, store = Table("test", Record), world.runner().services.store
    store.commit([table.put("a", Record(reason), 60)])
    assert "bad ***" in str(table.get(store, "a").reason)
