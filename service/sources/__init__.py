"""Reads one source: its routes in order, with failover."""
