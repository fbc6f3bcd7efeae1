"""What an event is about, and whether a channel asked for it. Pure functions of titles."""

from service.editorial.keywords import Keywords, Verdict, read_keywords
from service.editorial.lexicon import CATEGORIES, Category, Lexicon

__all__ = ["CATEGORIES", "Category", "Keywords", "Lexicon", "Verdict", "read_keywords"]
