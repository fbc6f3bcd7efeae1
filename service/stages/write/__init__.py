"""Stage 6: turns evidence into messages."""
