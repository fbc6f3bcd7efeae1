"""Timelines: what the sources listed and when, recorded and run again."""
