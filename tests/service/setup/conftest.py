import pytest

from tests.world.inquiries import InquiredModels, InquiredTelegram


@pytest.fixture
def telegram():
    with InquiredTelegram() as server:
        yield server


@pytest.fixture
def models():
    with InquiredModels() as server:
        yield server
