"""Trains the two bundled models. docs/contributing/models.md gives the data and the method."""
