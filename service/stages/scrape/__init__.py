"""Stage 1: reads the sources."""
