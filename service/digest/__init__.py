"""Digests, built from what the passes have stored."""
