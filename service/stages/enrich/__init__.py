"""Stage 5: finds evidence for what was chosen."""
