"""A reason or an error as a plain value."""

from functools import partial

from service.common.reasons import Text, cleaned, explained, joined, worded
from service.context.view import View
from service.context.wiring import Services


def sentence(view: View, reason: Text) -> str:
    """In English, with its next step."""
    told = explained(cleaned(reason, partial(masked, view.services)))
    return worded(joined((told.sentence, told.next_step)))


def masked(services: Services, text: str) -> str:
    """Even of short secrets, which a service may say back. Addresses go first, while whole."""
    return services.redact(services.discreet(text))
