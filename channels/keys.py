"""Names that may be stored and shown, for things that may not."""

from hashlib import sha256

from channels.message import Message


def key_of(*texts: str) -> str:
    return sha256(ascii(texts).encode()).hexdigest()[:32]


def message_key(message: Message, address: str) -> str:
    """The same each time that the message is sent there."""
    return key_of(address, message.id or repr(message))
