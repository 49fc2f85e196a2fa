"""What every channel takes, and how it fails. Channels never touch the database."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Protocol

TIMEOUT_S = 15


@dataclass(frozen=True)
class Message:
    id: str  # the same on each attempt; for a webhook, that of the event
    address: str
    secrets: dict[str, Any]
    language: str
    subject: str  # one line, but users' text is in it
    text: str  # whole, with the advice and the link
    brief: str  # for a phone, without the link
    link: str  # to the page that shows it and offers to acknowledge; empty for a test
    payload: dict[str, Any]  # type, timestamp and data
    urgent: bool
    expires_at: datetime | None
    advice: str = ""
    is_all_clear: bool = False

    @property
    def brief_with_advice(self) -> str:
        """The advice comes last, so that it is what a length limit cuts."""
        return f"{self.brief} {self.advice}".rstrip()


class DeliveryError(Exception):
    """Its text goes to the delivery log, so it holds no secret."""

    def __init__(
        self,
        cause: str,
        *,
        permanent: bool = False,
        address_is_dead: bool = False,
        retry_after_s: float | None = None,
    ) -> None:
        super().__init__(cause)
        self.permanent = permanent or address_is_dead
        self.address_is_dead = address_is_dead
        self.retry_after_s = retry_after_s


class Sender(Protocol):
    """Each channel is a module with these functions."""

    def is_configured(self) -> bool: ...

    def prepare(self, address: str, given: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        """A new contact's address and secrets. Raises Django's `ValidationError`."""

    def send(self, message: Message) -> str:
        """Returns a receipt for the log, or raises `DeliveryError`. Runs in many threads."""
