import json


class ScrapeError(Exception):
    """A source could not be read. The message is plain words, or a template for the `values`."""

    def __init__(self, *message: object, code: str = "", fix: str = "", **values: object) -> None:
        template = str(Exception(*message))
        self._wording = (code or "unreadable", template, fix, values)
        text = ": ".join(filter(None, (template, fix)))
        super().__init__(*[text.format(**values) if values else text] if fix or values else message)

    def fixed_by(self, *, fix: str) -> "ScrapeError":
        code, template, _, values = self._wording
        return ScrapeError(template, code=code, fix=fix, **values)

    def __reduce__(self) -> tuple[object, ...]:
        """For the way back from the worker, where a private scraper's own types must stay."""
        kind = next(k for k in type(self).__mro__ if k.__module__.startswith("scrapers."))
        state: dict[str, object] = dict(vars(self)) if kind is type(self) else {}
        # A private scraper's subclass may word itself.
        if hasattr(self, "_wording") and type(self).__str__ is ScrapeError.__str__:
            *words, values = self._wording
            plain = {k: v if type(v) in (int, float) else str(v) for k, v in values.items()}
            state["_wording"] = (*map(str, words), plain)
        return kind.__new__, (kind, str(self)), state


class Blocked(ScrapeError):
    """The site answered with a login wall, a captcha or a refusal."""

    def __init__(self, how: str) -> None:
        super().__init__("blocked: {how}", code="blocked", how=str(how))


class Postponed(ScrapeError):
    """The site said when to ask again."""

    def __init__(self, status: int, seconds: float) -> None:
        template = "rate-limited (HTTP {status}, retry after {seconds:.0f} s)"
        super().__init__(template, code="rate_limited", status=status, seconds=seconds)
        self.seconds = seconds


class Gone(ScrapeError):
    """There is nothing at this address."""


class Frozen(ScrapeError):
    """The answer looks well, but is old."""

    def __init__(self, seconds: float) -> None:
        template = "frozen: the list has not changed for {hours:.0f} hours"
        super().__init__(template, code="frozen", hours=seconds / 3600)


class TooLarge(ScrapeError):
    """The answer is more than can be parsed."""


class Oversized(ScrapeError):
    def __init__(self, megabytes: float) -> None:
        super().__init__("the response is larger than {n:.4g} MB", n=megabytes)


class TooSlow(ScrapeError):
    digest = ""
    """Of the answer that was being parsed."""

    def __init__(self, seconds: float, function: str = "") -> None:
        if function:
            template = "its `{function}` is too slow: stopped after {seconds:.2g} s"
            super().__init__(template, code="too_slow", function=function, seconds=seconds)
        else:
            template = "too slow to parse: stopped after {seconds:.2g} s"
            super().__init__(template, code="too_slow", seconds=seconds)
        self.seconds = seconds


class Crowded(ScrapeError):
    """The time ran out while it waited for others. That says nothing about the source."""


class NotAFeed(ScrapeError):
    def __init__(self) -> None:
        fix = "if the site turns browsers or robots away, set the source's `user_agent`"
        super().__init__("this is not a feed, and it leads to none", fix=fix)


def unexpected(error: BaseException) -> ScrapeError:
    """For whatever a parser raises: it reads foreign data, and may be foreign code."""
    if isinstance(error, ScrapeError):
        return error
    if isinstance(error, MemoryError):
        return TooLarge("parsing it takes too much memory")
    if isinstance(error, json.JSONDecodeError) and error.pos:
        template = "its JSON is damaged at line {line}, column {column}"
        return ScrapeError(template, line=error.lineno, column=error.colno)
    return ScrapeError("the layout has changed ({how})", how=type(error).__name__)
