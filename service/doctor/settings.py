"""What the settings alone give away."""

from collections.abc import Iterator
from datetime import datetime

from service.config.doubts import doubts_about
from service.config.settings import Settings
from service.doctor.finding import Finding

_TRIGGER_SECONDS = 180
_ADD_MODEL = 'add a [[models]] entry whose `tier` is "{}" or "both"'


def settings_findings(settings: Settings, now: float) -> Iterator[tuple[str, Finding]]:
    time = datetime.fromtimestamp(now, settings.zone)
    yield "time zone", Finding("ok", f"{settings.timezone}, where it is {time:%Y-%m-%d %H:%M %z}")
    if not settings.server.token:
        fix = "set `server.token` to a long secret"
        yield "server", Finding("warning", "with no token, `serve` will not start", fix)
    if settings.pass_seconds >= _TRIGGER_SECONDS:
        detail = f"a pass may outlast the {_TRIGGER_SECONDS} s that the shipped triggers wait"
        fix = "lower `pass_seconds`, or raise curl's --max-time"
        yield "pass", Finding("warning", detail, fix)
    if not (settings.alerts.chat or settings.alerts.url):
        detail = "there is no alert route, so nobody hears of a fault"
        yield "alerts", Finding("warning", detail, "set `alerts.chat` or `alerts.url`")
    for doubt in doubts_about(settings):
        detail, _, fix = doubt.rpartition("; ")
        yield "keywords", Finding("warning", detail or fix, detail and fix)
    if all(model.tier == "light" for model in settings.models):
        yield "briefs", Finding("ok", "no model writes them, so posts quote their evidence")
        for digest in (digest for digest in settings.digests if digest.overviews):
            detail = f"those of digest {digest.name} have no effect without a heavy model"
            yield "overviews", Finding("warning", detail, _ADD_MODEL.format("heavy"))
    if all(model.tier == "heavy" for model in settings.models):
        channels = (f"channel {c.name}" for c in settings.channels if c.interests)
        digests = (f"digest {d.name}" for d in settings.digests if d.interests)
        for owner in (*channels, *digests):
            detail = f"those of {owner} have no effect without a light model"
            yield "interests", Finding("warning", detail, _ADD_MODEL.format("light"))
