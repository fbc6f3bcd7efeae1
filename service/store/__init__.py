"""State: Redis-shaped primitives on Redis or SQLite, and the records kept in them."""
