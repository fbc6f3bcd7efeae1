"""What the stages of a pass share: its clients, its state and its log."""
