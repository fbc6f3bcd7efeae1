"""What the settings alone give away."""

import re
from collections.abc import Iterator
from datetime import datetime

from service.common.reasons import N_, phrase, worded
from service.config.doubts import doubts_about
from service.config.settings import Settings
from service.doctor.finding import Finding

_TRIGGER_SECONDS = 180
_ADD_MODEL = N_('add a [[models]] entry whose `tier` is "{tier}" or "both"')
_BEFORE_THE_FIX = re.compile("(?:; |；)(?!.*(?:; |；))")


def settings_findings(
    settings: Settings, now: float, language: str
) -> Iterator[tuple[str, Finding]]:
    time = f"{datetime.fromtimestamp(now, settings.zone):%Y-%m-%d %H:%M %z}"
    yield (
        "time zone",
        Finding(
            "ok", phrase("{timezone}, where it is {time}", timezone=settings.timezone, time=time)
        ),
    )
    if not settings.server.token:
        fix = phrase("set `server.token` to a long secret")
        yield "server", Finding("warning", phrase("with no token, `serve` will not start"), fix)
    if settings.pass_seconds >= _TRIGGER_SECONDS:
        template = "a pass may outlast the {n} s that the shipped triggers wait"
        fix = phrase("lower `pass_seconds`, or raise curl's --max-time")
        yield "pass", Finding("warning", phrase(template, n=_TRIGGER_SECONDS), fix)
    if not (settings.alerts.chat or settings.alerts.url):
        detail = phrase("there is no alert route, so nobody hears of a fault")
        yield "alerts", Finding("warning", detail, phrase("set `alerts.chat` or `alerts.url`"))
    for doubt in doubts_about(settings):
        yield "keywords", Finding("warning", *_BEFORE_THE_FIX.split(worded(doubt, language)))
    if all(model.tier == "light" for model in settings.models):
        yield "briefs", Finding("ok", phrase("no model writes them, so posts quote their evidence"))
        for digest in (digest for digest in settings.digests if digest.overviews):
            template = "those of digest {name} have no effect without a heavy model"
            detail = phrase(template, name=digest.name)
            yield "overviews", Finding("warning", detail, phrase(_ADD_MODEL, tier="heavy"))
    if all(model.tier == "heavy" for model in settings.models):
        channels = (f"channel {c.name}" for c in settings.channels if c.interests)
        digests = (f"digest {d.name}" for d in settings.digests if d.interests)
        for owner in (*channels, *digests):
            detail = phrase(
                "those of {subject} have no effect without a light model", subject=owner
            )
            yield "interests", Finding("warning", detail, phrase(_ADD_MODEL, tier="light"))
