import pytest

from channels.attempt import Attempt
from channels.channel import NotSent, always


def test_a_send_that_was_given_up_on_cannot_leave_later():
    def stall():
        raise TimeoutError

    attempt = Attempt("the server", "check it", always)
    with pytest.raises(NotSent, match="timed out"):
        attempt.run(stall, 20)
    with pytest.raises(NotSent):
        attempt.leave()
