"""What to do about a source that fails."""

from service.common.reasons import Reason, Text

SOURCE_FIXES = {
    "proxy": "start the proxy, or correct the source's `proxy` or `fetch.proxy`",
    "unreachable": "check the network and any `url`; a site that is blocked here needs a `proxy`",
    "timed_out": "raise `fetch.timeout_seconds`, or set a `proxy`",
    "blocked": "set the source's `cookie` or `api_key` if it wants a login,"
    " or (for a hot list) add an [[aggregators]] entry to fall back on",
    "rate_limited": "wait, and raise the source's `min_interval_seconds`",
    "too_slow": "raise `fetch.parse_seconds`, or tell the site's owner",
    "compression": "tell the site's owner, or set the source's `user_agent`",
    "frozen": "restart or update the service that gives this list",
    "certificate": "have the site mend its certificate, or name your CA in SSL_CERT_FILE",
    "http_5xx": "try again later, or (for a hot list) add an [[aggregators]] entry to fall back on",
    "": "check any `url`; if the site has changed, upgrade hotbrief"
    " or (for a hot list) add an [[aggregators]] entry to fall back on",
}


def fault_of(error: Text) -> Text:
    """With its own fix, or else the one for its code. Each route may have its own."""
    match error:
        case Reason(code="routes", values={"causes": tuple(causes)}):
            return Reason(error.code, error.template, causes=tuple(map(fault_of, causes)))
        case Reason(code="route", values={"why": Reason() as why, "on": routes}):
            return Reason(error.code, error.template, why=fault_of(why), on=routes)
        case Reason(code=code):
            fix = error.fix or SOURCE_FIXES.get(code, SOURCE_FIXES[""])
            return Reason(code, error.template, fix, **error.values)
    return error
