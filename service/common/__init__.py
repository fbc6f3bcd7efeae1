"""Small tools that every floor uses."""
