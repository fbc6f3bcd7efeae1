"""The nine stages of a pass. Each has a `stage` module, and imports only earlier stages."""
