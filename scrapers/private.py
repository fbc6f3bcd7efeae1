import runpy
from functools import cache
from importlib import import_module

from scrapers.scraper import Scraper


@cache
def load_scraper(module: str) -> Scraper:
    """The `SCRAPER` of a .py file or an importable module. Raises ValueError."""
    try:
        names = runpy.run_path(module) if module.endswith(".py") else vars(import_module(module))
    except Exception as error:  # whatever the user's code raises
        raise ValueError(f"{module} cannot be loaded: {type(error).__name__}: {error}") from None
    if not isinstance(scraper := names.get("SCRAPER"), Scraper):
        raise ValueError(f"{module} must set SCRAPER = Scraper(...)")
    return scraper
