"""Runs the stages in order, one pass at a time."""
