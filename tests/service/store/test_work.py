import pytest

from service.store.outbox import State, Work


def work_in(state):
    return Work(channel="main", event="a", since=0, state=state)


def test_work_takes_its_changes_with_it():
    moved = work_in(State.FAILED).to(State.WRITTEN, rejections=1)
    assert (moved.state, moved.rejections) == (State.WRITTEN, 1)


@pytest.mark.parametrize("state", sorted(set(State) - {State.WRITTEN, State.SENDING}))
def test_only_written_work_can_be_sent(state):
    with pytest.raises(ValueError, match=f"from {state} to sending"):
        work_in(state).to(State.SENDING)
