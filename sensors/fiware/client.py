"""The requests that a context broker gets, in NGSI v2 or NGSI-LD."""

from collections.abc import Collection
from datetime import datetime
from typing import Any
from urllib.parse import quote

import httpx
from django.conf import settings
from django.urls import reverse

from sensors.fiware.entities import TYPE
from sensors.fiware.keys import key_of
from sensors.models import Broker

TIMEOUT_S = 10
PAGE_ROWS = 1_000
MAX_POLLED = 50_000
MODELS = "https://smartdatamodels.org"
# In NGSI-LD a type is an IRI, which depends on the @context of whoever wrote the entity.
LD_TYPES = [
    TYPE,
    f"{MODELS}/dataModel.Weather/{TYPE}",
    f"https://uri.fiware.org/ns/data-models#{TYPE}",
]


class BrokerError(Exception):
    """The message is for the operator."""


def subscribe(broker: Broker) -> str:
    """Returns the subscription's id. It has no throttling, which would discard readings."""
    url = settings.PUBLIC_URL + reverse("fiware-notify")
    bearer = f"Bearer {key_of(broker)}"
    body: dict[str, Any] = {"description": "Parcelwatch"}
    if broker.ld:
        headers = [{"key": "Authorization", "value": bearer}]
        endpoint = {"uri": url, "accept": "application/json", "receiverInfo": headers}
        body["type"] = "Subscription"
        body["entities"] = [{"type": each} for each in LD_TYPES]
        body["notification"] = {"format": "normalized", "endpoint": endpoint}
    else:
        body["subject"] = {
            "entities": [{"idPattern": ".*", "type": TYPE}],
            "condition": {"attrs": ["dateObserved"]},
        }
        body["notification"] = {"httpCustom": {"url": url, "headers": {"Authorization": bearer}}}
    response = _ask(broker, "POST", "subscriptions", json=body)
    if response.status_code != 201 or "Location" not in response.headers:
        raise BrokerError("The answer names no subscription. Is this a context broker?")
    return response.headers["Location"].rpartition("/")[2]


def is_subscribed(broker: Broker) -> bool:
    return _ask(broker, "GET", _subscription(broker), also=[404]).is_success


def unsubscribe(broker: Broker) -> None:
    _ask(broker, "DELETE", _subscription(broker), also=[404])


def observations(broker: Broker, changed_since: datetime | None) -> list[Any]:
    """NGSI-LD brokers have no common filter for changes, so they give everything."""
    query = {"type": ",".join(LD_TYPES) if broker.ld else TYPE, "limit": str(PAGE_ROWS)}
    if changed_since and not broker.ld:
        query["q"] = f"dateModified>{changed_since:%Y-%m-%dT%H:%M:%SZ}"
    entities: list[Any] = []
    while len(entities) <= MAX_POLLED:
        response = _ask(broker, "GET", "entities", params=query | {"offset": len(entities)})
        try:
            page = response.json()
        except ValueError:
            page = None
        if not isinstance(page, list):
            raise BrokerError("The answer is not a list of entities.")
        entities += page
        if len(page) < PAGE_ROWS:
            return entities
    raise BrokerError(f"More than {MAX_POLLED:,} observations are too many to poll.")


def upsert(broker: Broker, entities: list[dict[str, Any]]) -> None:
    if broker.ld:
        headers = {"Content-Type": "application/ld+json"}
        _ask(broker, "POST", "entityOperations/upsert", headers, json=entities)
    else:
        # A subscription may cover a tree of paths, but an entity has one place.
        headers = {"Fiware-ServicePath": broker.service_path.removesuffix("/#") or "/"}
        body = {"actionType": "append", "entities": entities}
        _ask(broker, "POST", "op/update", headers, json=body)


def _subscription(broker: Broker) -> str:
    return f"subscriptions/{quote(broker.subscription_id, safe=':')}"


def _ask(
    broker: Broker,
    method: str,
    path: str,
    headers: dict[str, str] | None = None,
    also: Collection[int] = (),
    **request: Any,
) -> httpx.Response:
    url = f"{broker.url}/{'ngsi-ld/v1' if broker.ld else 'v2'}/{path}"
    usual = {
        "Accept": "application/json",
        "NGSILD-Tenant" if broker.ld else "Fiware-Service": broker.service,
        "Fiware-ServicePath": broker.service_path,
    }
    headers = {name: value for name, value in usual.items() if value} | (headers or {})
    try:
        response = httpx.request(method, url, headers=headers, timeout=TIMEOUT_S, **request)
        # 207 is for a batch, of which some entities may have been refused.
        refused = response.status_code == 207 and response.json().get("errors")
    except (httpx.HTTPError, ValueError) as error:
        raise BrokerError(f"{method} {url} failed: {error}") from error
    if refused or not (response.is_success or response.status_code in also):
        said = "".join(filter(str.isprintable, str(refused or response.text)[:300]))
        raise BrokerError(f"{method} {url} gave {response.status_code}: {said}")
    return response
