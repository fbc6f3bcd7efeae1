"""Destinations: each renders a message into parts and sends them."""
