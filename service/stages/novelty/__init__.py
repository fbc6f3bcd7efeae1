"""Stage 2: tells new items from seen ones."""
