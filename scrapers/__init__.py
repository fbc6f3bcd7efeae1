"""Reads hot lists and feeds. These names are for private scrapers: see docs/private-scrapers.md."""

from scrapers._errors import Blocked, ScrapeError
from scrapers._item import Item
from scrapers._page import Page
from scrapers._scraper import Route, Scraper

__all__ = ["Blocked", "Item", "Page", "Route", "ScrapeError", "Scraper"]
