"""Tries every connection, and says how to mend what fails."""
