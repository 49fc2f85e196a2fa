import pytest

from alerts import courier
from tests.harness.agency import Agency


@pytest.fixture
def empty(db):
    return Agency("agency")


@pytest.fixture
def agency(empty):
    return empty.scored()


class Post:
    """Stands in for every channel; those are tested against servers of their own."""

    def __init__(self):
        self.messages, self.faults = [], {}

    def send(self, message):
        if message.address in self.faults:
            raise self.faults[message.address]
        self.messages.append(message)
        return "taken"

    def deliver(self):
        self.messages.clear()
        courier.Courier().run_until_idle()
        return sorted(self.messages, key=lambda message: message.address)


@pytest.fixture
def post(monkeypatch):
    post = Post()
    monkeypatch.setattr(courier, "sender", lambda channel: post)
    return post
