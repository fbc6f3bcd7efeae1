"""Commands and buttons in the alert chat."""
