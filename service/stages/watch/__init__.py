"""Shows every title that has a watched word, apart from events, scores and budgets."""
