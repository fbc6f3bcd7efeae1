"""Reads hot lists and feeds. These names are public: see docs/guide/private-scrapers.md."""

from scrapers.errors import Blocked, ScrapeError
from scrapers.item import Item
from scrapers.page import Page
from scrapers.scraper import Lookup, Route, Scraper

__all__ = ["Blocked", "Item", "Lookup", "Page", "Route", "ScrapeError", "Scraper"]
