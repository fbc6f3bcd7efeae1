"""Which titles tell of one event. Pure: no store, clock or model."""
