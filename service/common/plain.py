"""What a person is told in place of a formula, and what to do about a decision.

Logs and JSON keep the formula, so these are applied only by `reasons.explained`.
"""

SENTENCE_TEMPLATES = {
    "{how} (score {n:.2f})": "{how}",
    "it does not read as news: {basis} (prefer)": "it does not read as news (prefer)",
}
"""By the template that each stands in for."""

LOW_SCORE_TEMPLATES = {
    "": "it is not hot enough yet (min_score)",
    "like an earlier post": "it is too like an earlier post (min_score)",
    "story told": "its story has been posted already (min_score)",
    "roundup": "it is a roundup of several stories (min_score)",
    "teaser": "its title does not say what happened (min_score)",
    "news value": "it has too little news value for its heat (min_score)",
    "interests": "it is outside the channel's interests (min_score)",
    "freshness": "it has not spread or climbed for hours (min_score)",
}
"""By the factor that costs it most."""

EARLIER_POST_TEMPLATES = {
    "like an earlier post": "it is too like the earlier post “{earlier}” (min_score)",
    "story told": "its story has been posted already, as “{earlier}” (min_score)",
}

FIXES = {
    "min_score": "to get more posts, lower the channel's `min_score`",
    "prefer": 'to post by heat alone, set `prefer = "popular"`',
    "max_per_day": "to get more posts, raise the channel's `max_per_day`",
    "max_per_pass": "to get more posts at once, raise the channel's `max_per_pass`",
    "categories": "to get such posts, change the channel's `categories`",
    "exclude": "to get such posts, take the word out of `exclude` or the `keyword_file`",
    "include": "to get such posts, add one of its words to `include` or the `keyword_file`",
    "max_first_pass": "to get more from a new source, raise the channel's `max_first_pass`",
}
"""By a reason's code."""
