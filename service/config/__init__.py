"""Settings: their types and defaults, and how they are read."""
