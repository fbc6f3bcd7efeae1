"""Trials of the guarantees. The methods and figures are in docs/faults.md."""
