"""The tools. A docstring is what the model reads, and the annotations make the schemas."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Annotated

from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

from service.assistant.answer import Answer, answer, more
from service.common.reasons import Invalid
from service.context.view import View, open_view
from service.context.wiring import Services
from service.editorial.lexicon import CATEGORIES
from service.query.answers import LastPass, age_of
from service.query.digest import Digest, stored_digest
from service.query.event import EventDetails, event_details
from service.query.hot import DIRECTIONS, Hot, hot_now, left_out
from service.query.search import Matches, search_events
from service.query.status import ServiceStatus, status_of
from service.query.trend import Trend, trend_of
from service.query.wording import masked
from service.query.words import MOST_CHARACTERS
from service.store.protocol import StoreError

_MOST_ROWS = 100

_Limit = Annotated[int, Field(ge=1, le=_MOST_ROWS, description="The most rows.")]
_Text = Annotated[str, Field(max_length=MOST_CHARACTERS)]
_Words = Annotated[
    _Text, Field(min_length=1, description="In the titles' language, often Chinese.")
]
_Id = Annotated[_Text, Field(min_length=1, description="The `event` of another tool's row.")]
_Sources = Annotated[_Text, Field(description="Sources or groups from `status`, with commas.")]
_Category = Annotated[_Text, Field(description=f"One of {', '.join(CATEGORIES)}.")]
_Direction = Annotated[_Text, Field(description=f"One of {', '.join(DIRECTIONS)}.")]
_Name = Annotated[_Text, Field(description="By default the first digest.")]
_Date = Annotated[_Text, Field(description="YYYY-MM-DD; by default the latest released.")]

_log = logging.getLogger(__name__)


class Tools:
    def __init__(self, services: Callable[[], Services]) -> None:
        self._services = services

    def hot_now(
        self,
        source: _Sources = "",
        category: _Category = "",
        direction: _Direction = "",
        limit: _Limit = 20,
    ) -> Answer[Hot]:
        """What is on the hot lists now, the hottest first, with one row for each event.
        `direction` and `earlier_rank` compare with about an hour ago. `value` is the news value,
        from 0 to 3. `unread` names the sources that could not be read lately. A feed counts only
        if `source` names it, or there are no lists."""
        with self._asking() as view:
            found = hot_now(view, source, category, direction, limit)
            return answer(
                found, left_out(view, found), *_about_events(found.last_pass, found.total, limit)
            )

    def trend(self, text: _Words, limit: _Limit = 10) -> Answer[Trend]:
        """How some words fared over the retained days: counts by day, which list had them first,
        and their events, the last to be listed first. One title must have all the words. Write
        !word to leave events out, "a phrase" in quotes, and /this|that/ for either."""
        with self._asking() as view:
            found = trend_of(view, text, limit)
            days, bars = found.days[-_MOST_ROWS:], found.sparkline[-_MOST_ROWS:]
            return answer(
                replace(found, days=days, sparkline=bars),
                f"These are the last {len(days)} days." * (days != found.days),
                *_about_events(found.last_pass, found.total, limit),
            )

    def search_events(self, text: _Words, limit: _Limit = 20) -> Answer[Matches]:
        """Finds the events of the retained days whose titles have these words, in any order, the
        latest first. It takes plain words only, and searches what is stored, not the web.
        `event` gives one's links."""
        with self._asking() as view:
            found = search_events(view, text, limit)
            return answer(found, *_about_events(found.last_pass, found.total, limit))

    def event(self, id: _Id, limit: _Limit = 20) -> Answer[EventDetails]:
        """One event: its checked brief and the evidence, its first items with their links and
        ranks, related events, and the decisions on whether to post it, the latest first."""
        with self._asking() as view:
            found = event_details(view, id, limit)
            return answer(
                found,
                "" if found.event == id.strip().lower() else "That event was merged into this one.",
                "" if found.brief else "It has no brief.",
                more(found.total_items, limit, "items"),
                more(found.total_decisions, limit, "decisions"),
            )

    def digest(self, name: _Name = "", date: _Date = "", limit: _Limit = 30) -> Answer[Digest]:
        """A stored edition of a daily digest, and the dates of the others. It writes no new one.
        A draft is given only for its own `date`."""
        with self._asking() as view:
            found = stored_digest(view, name, date, limit)
            if not (edition := found.edition):
                none = "No such edition is stored; `released` and `drafts` list those that are."
                return answer(found, none if found.names else "No digest is configured.")
            draft = "This is a draft: the operator has not released it." * edition.is_draft
            return answer(found, draft, more(edition.total, limit, "entries"))

    def status(self, limit: _Limit = 30) -> Answer[ServiceStatus]:
        """How hotbrief is doing: the time, its last pass over the sources, any pause, its faults,
        the channels that it posts to, and its sources, the failing ones first."""
        with self._asking() as view:
            found = status_of(view, limit)
            notes = age_of(found.last_pass), more(found.total_sources, limit, "sources")
            return answer(found, *notes)

    @contextmanager
    def _asking(self) -> Iterator[View]:
        """The SDK passes on the words of no error but a `ToolError`."""
        services = self._services()
        try:
            yield open_view(services)
        except (Invalid, StoreError) as error:
            raise ToolError(masked(services, str(error))) from None
        except Exception:
            _log.exception("internal error")
            raise ToolError("hotbrief met an internal error, and has logged it") from None


def _about_events(last: LastPass | None, total: int, limit: int) -> tuple[str, ...]:
    none = "No event matches." if last and not total else ""
    return none, more(total, limit, "events"), str(age_of(last))
