"""Watched words that match so many rows that they would flood a chat."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from service.common.reasons import phrase
from service.config.settings import Settings
from service.doctor.finding import Finding
from service.editorial.keywords import Keywords, Screen
from service.editorial.patterns import Allowance
from service.editorial.terms import quoted

# Over a week of 11 lists, 中国 had 3.9% of the rows in a usual hour, and a digit 7% or more.
# No company that was tried passed 2.7% in any hour.
_LARGE_SHARE = 0.03
# On one list of 50, a company in the day's news has several rows.
_LEAST_ROWS = 8
_SECONDS = 5
_MOST_NAMED = 5
_FIX = "write a longer word, require a second with +word in a `watch_file`, or use `exclude`"
_TEMPLATE = (
    "`{word}` matches {n} of the {rows} rows listed now ({share:.0%}), and may flood {names:, }"
)


def watch_findings(settings: Settings, titles: Mapping[str, Sequence[str]]) -> Iterator[Finding]:
    """`titles` are by source. Channels that share their words and sources share a warning."""
    channels: defaultdict[tuple[Keywords, tuple[str, ...]], list[str]] = defaultdict(list)
    for channel in (channel for channel in settings.channels if channel.watches.groups):
        channels[channel.watches, tuple(filter(channel.reads, titles))].append(channel.name)
    for (watches, sources), names in channels.items():
        rows = [title for source in sources for title in titles[source]]
        screen = Screen(watches, Allowance(_SECONDS))
        counts = Counter(filter(None, (screen.judge([title]).group for title in rows)))
        for group, count in counts.most_common(_MOST_NAMED):
            if count >= max(_LEAST_ROWS, _LARGE_SHARE * len(rows)):
                figures = {"n": count, "rows": len(rows), "share": count / len(rows)}
                detail = phrase(_TEMPLATE, word=quoted(group), names=tuple(names), **figures)
                yield Finding("warning", detail, phrase(_FIX))
