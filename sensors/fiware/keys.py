"""A broker's own key.

Whoever can list a broker's subscriptions can read their headers. So this is no key of the API:
it opens the notification endpoint alone, and only while its broker is connected.
"""

from django.core import signing

from sensors.models import Broker

SALT = "sensors.fiware"


def key_of(broker: Broker) -> str:
    return signing.Signer(salt=SALT).sign(broker.uuid.hex)


def broker_for_key(key: str) -> Broker | None:
    try:
        uuid = signing.Signer(salt=SALT).unsign(key)
    except signing.BadSignature:
        return None
    return Broker.objects.select_related("organisation").filter(uuid=uuid).first()
