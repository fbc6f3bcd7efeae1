class ScrapeError(Exception):
    """A source could not be read. The message is plain words for the operator."""


class Blocked(ScrapeError):
    """The site answered with a login wall, a captcha or a refusal."""

    def __init__(self, how: str) -> None:
        super().__init__(f"blocked: {how}")
