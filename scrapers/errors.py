class ScrapeError(Exception):
    """A source could not be read. The message is plain words for the operator."""


class Blocked(ScrapeError):
    """The site answered with a login wall, a captcha or a refusal."""

    def __init__(self, how: str) -> None:
        super().__init__(f"blocked: {how}")


class Postponed(ScrapeError):
    """The site said when to ask again."""

    def __init__(self, status: int, seconds: float) -> None:
        super().__init__(f"rate-limited (HTTP {status}, retry after {seconds:.0f} s)")
        self.seconds = seconds


class Gone(ScrapeError):
    """There is nothing at this address."""


class Frozen(ScrapeError):
    """The answer looks well, but is old."""

    def __init__(self, seconds: float) -> None:
        super().__init__(f"frozen: the list has not changed for {seconds / 3600:.0f} hours")


class TooLarge(ScrapeError):
    """The answer passed the limit on its size."""


class TooManyEntries(ScrapeError):
    def __init__(self, limit: int) -> None:
        super().__init__(f"more than {limit} entries; raise `max_entries` to read it")
