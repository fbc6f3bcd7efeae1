"""Stage 3: gathers items into events, and makes them pending work."""
