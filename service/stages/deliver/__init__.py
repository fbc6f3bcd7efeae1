"""Stage 7: sends, finds out about doubtful sends, and edits."""
