"""Questions about the stored news. Nothing here writes, takes a lease or calls a service."""
