"""Trials of the guarantees. See docs/contributing/measurements.md."""
