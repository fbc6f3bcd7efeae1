import threading
import time
from datetime import date
from zoneinfo import ZoneInfo

import pytest

from service.common.timing import Deadline
from service.config.search import SearchSettings
from service.search.chain import Chain, engine_for
from service.search.query import Query, as_words
from tests.world.search import KEYS


@pytest.fixture
def problems():
    return []


@pytest.fixture
def engine(search):
    def engine(kind, **settings):
        usual = {"url": search.url, "api_key": KEYS.get(kind, ""), "seconds_between_queries": 0}
        return engine_for(SearchSettings(kind=kind, **usual | settings))

    return engine


@pytest.fixture
def look(problems):
    def look(*engines, title="青岚市地铁5号线开通", seconds=60):
        deadline = Deadline(time.monotonic() + seconds, threading.Event())
        chain = Chain(engines, {})
        query = Query((as_words(title),), date(2030, 3, 1), ZoneInfo("Asia/Shanghai"))
        hits = chain.find(query, deadline)
        problems.extend(map(str, chain.problems))
        return hits

    return look
