"""Background for an event, from search backends."""
