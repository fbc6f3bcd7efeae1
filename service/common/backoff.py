_FIRST_REST_SECONDS = 15 * 60


def rest_seconds(earlier_rests: int, longest_hours: float) -> float:
    """How long to leave alone what keeps failing: twice as long each time."""
    return min(_FIRST_REST_SECONDS << min(earlier_rests, 10), longest_hours * 3600)
