"""Checks a model's brief against the evidence that it cites. Pure and deterministic."""
