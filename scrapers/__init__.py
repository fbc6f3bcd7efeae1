"""Reads hot lists and feeds into items."""
