from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import zip_longest

from service.common.reasons import Reason, joined
from service.context.run import Pass
from service.stages.deliver.calling import as_send_error
from service.stages.deliver.sender import Sender
from service.store.protocol import StoreError


def deliver(run: Pass) -> None:
    _in_every_chat(run, Sender.deliver)


def edit_posts(run: Pass) -> None:
    """For what has changed since `deliver`."""
    _in_every_chat(run, Sender.edit)


def judge_delivery(run: Pass) -> None:
    """Once the pass has nothing more to send."""
    faults = [sends.fault for sends in run.log.sends.values() if sends.fault]
    if faults and not run.log.posts:
        cause = Reason("undelivered", "nothing could be delivered: {why}", why=joined(faults))
        run.log.fail(cause, alerting=False)


def _in_every_chat(run: Pass, steps: Callable[[Sender], Iterator[None]]) -> None:
    """Each chat has a thread, so that no number of hanging chats delays another."""
    by_address = defaultdict(list)
    for channel in run.settings.channels:
        address = run.services.channels[channel.name].address
        by_address[address].append(_on_its_own(Sender(run, channel), steps))
    with ThreadPoolExecutor(len(by_address) or 1) as pool:
        list(pool.map(_take_turns, by_address.values()))


def _on_its_own(sender: Sender, steps: Callable[[Sender], Iterator[None]]) -> Iterator[None]:
    try:
        yield from steps(sender)
    except StoreError:
        raise
    except Exception as bug:
        sender.note(as_send_error(bug))


def _take_turns(channels: list[Iterator[None]]) -> None:
    """Channels in one chat share its pace, so none may use up the time."""
    list(zip_longest(*channels))
