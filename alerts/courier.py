"""The process that routes events and sends messages.

It reads the outbox itself, so no broker lies between an alarm and its recipient. Its senders are
threads that only wait on the network: hundreds of dead receivers cost no database connection.
"""

import logging
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from django.db import InterfaceError, OperationalError, connection

from alerts import outbox, routing
from alerts.channels import sender
from alerts.channels.contract import DeliveryError, Message
from alerts.models import Delivery

logger = logging.getLogger(__name__)

MAX_IN_FLIGHT = 400
LOOK_EVERY_S = 0.1
RENEW_EVERY_S = 1.5
RECONNECT_AFTER_S = 1


class Courier:
    """Any number may run at once."""

    def __init__(self) -> None:
        self._senders = ThreadPoolExecutor(MAX_IN_FLIGHT)
        self._in_flight: dict[Future[str | DeliveryError], Delivery] = {}
        self._renewed_at = time.monotonic()

    def run(self, stopping: threading.Event) -> None:
        # Routing has a thread of its own, so that a large run delays no message under way.
        threading.Thread(target=_repeat, args=[_route, stopping], daemon=True).start()
        _repeat(self.send_due, stopping)

    def run_until_idle(self) -> None:
        _route()
        while self.send_due():
            pass

    def send_due(self) -> bool:
        """One turn. Says whether there was anything to do."""
        busy = Counter(delivery.contact_id for delivery in self._in_flight.values())
        for delivery, message in outbox.claim(MAX_IN_FLIGHT - len(self._in_flight), busy):
            sending = self._senders.submit(_send, delivery.contact.channel, message)
            self._in_flight[sending] = delivery
        if not self._in_flight:
            return False
        if wait(self._in_flight, LOOK_EVERY_S, FIRST_COMPLETED).done:
            # Its companions are about to finish too, and one statement records them all.
            done = wait(self._in_flight, LOOK_EVERY_S / 10).done
            outbox.record([(self._in_flight.pop(sent), sent.result()) for sent in done])
        if time.monotonic() - self._renewed_at > RENEW_EVERY_S:
            outbox.renew(self._in_flight.values())
            self._renewed_at = time.monotonic()
        return True


def _route() -> bool:
    for organisation_id in routing.unrouted_organisations():
        try:
            routing.route(organisation_id)
        except (OperationalError, InterfaceError):
            raise
        except Exception:
            logger.exception("The events of organisation %s cannot be routed", organisation_id)
    return False


def _repeat(turn: Callable[[], bool], stopping: threading.Event) -> None:
    while not stopping.is_set():
        try:
            if not turn():
                stopping.wait(LOOK_EVERY_S)
        except (OperationalError, InterfaceError) as error:
            logger.warning("The database is away: %s", error)
            connection.close()
            stopping.wait(RECONNECT_AFTER_S)


def _send(channel: str, message: Message) -> str | DeliveryError:
    try:
        return sender(channel).send(message)
    except DeliveryError as error:
        return error
    except Exception:
        logger.exception("Message %s cannot be sent", message.id)
        return DeliveryError("An internal error. The log has the details.")
