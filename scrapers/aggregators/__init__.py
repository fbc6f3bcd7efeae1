"""Services that relay many lists, each in one shape."""
