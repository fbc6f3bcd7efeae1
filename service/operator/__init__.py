"""What an operator can ask about an event, and do to it."""
