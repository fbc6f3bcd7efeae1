"""The deliver stage: sends, finds out about doubtful sends, and edits."""
