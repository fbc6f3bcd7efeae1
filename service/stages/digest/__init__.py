"""Stage 8: builds digests from what the passes have stored."""
