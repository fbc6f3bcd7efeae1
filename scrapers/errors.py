class ScrapeError(Exception):
    """A source could not be read. The message is plain words, or a template for the `values`."""

    def __init__(self, *message: object, code: str = "", fix: str = "", **values: object) -> None:
        template = str(Exception(*message))
        self._wording = (code or "unreadable", template, fix, values)
        text = ": ".join(filter(None, (template, fix)))
        super().__init__(*[text.format(**values) if values else text] if fix or values else message)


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
    """The answer passed the limit on its size."""


class TooManyEntries(ScrapeError):
    def __init__(self, limit: int) -> None:
        super().__init__("more than {n} entries", fix="raise `max_entries` to read it", n=limit)
