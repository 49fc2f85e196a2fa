"""Every route of the service, and the ids that fill them."""

import re

from django.apps import apps
from django.db import transaction
from django.urls import get_resolver

from alerts.models import Delivery, Event
from core.invitations import Invitation
from monitoring.urls import api
from parcels.models import Review

PARAMETER = re.compile(r"\(\?P<(\w+)>[^)]*\)|<(?:\w+:)?(\w+)>|\{(\w+)\}")


def routes(patterns=None, prefix="/"):
    for each in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(each.pattern).removeprefix("^").removesuffix("$")
        if hasattr(each, "url_patterns"):
            yield from routes(each.url_patterns, route)
        else:
            yield route


def known_values(farm):
    """For each parameter, a value, or values by the part of the address before it."""
    ids = {prefix: view.queryset.values_list("pk", flat=True) for prefix, view, _ in api.registry}
    ids = {prefix: found.first() for prefix, found in ids.items() if found.exists()}
    ids |= dict.fromkeys(["parcels", "claims", "items"], farm.parcel.pk)
    ids |= {
        "stations": farm.station.pk,
        "probes": type(farm.station).objects.get(kind="probe").pk,
        "inspectors": farm.user.pk,
        "reviews": Review.objects.get().pk,
        "revoke": Invitation.objects.get().pk,
    }
    rows = {
        model._meta.model_name: model.objects.values_list("pk", flat=True).first() or 1
        for label in ("core", "parcels", "sensors", "alerts")
        for model in apps.get_app_config(label).get_models()
    }
    return {
        "pk": ids,
        "id": ids,
        "object_id": rows,
        "parcel": farm.parcel.pk,
        "year": 2024,
        "event_id": Event.objects.first().uuid,
        "uuid": Delivery.objects.first().uuid,
        "name": "claims",
        "app_label": "parcels",
        "day": "2024-06-01",
        **dict.fromkeys(["cycle", "irrigation", "version"], 1),
        **dict.fromkeys(["token", "uidb64", "url"], "unknown"),
        **dict.fromkeys("zxy", 0),
    }


def fill(route, values):
    """A parameter that `values` lacks is a KeyError, so that no new route is passed over."""

    def value(found):
        known = values[found[found.lastindex]]
        before = route[: found.start()].split("/")[-2]
        return str(known[before] if isinstance(known, dict) else known)

    return PARAMETER.sub(value, route)


def answer(client, method, url, body, content_type="application/json"):
    """The status and the text. A database error spoils only this request."""
    client.raise_request_exception = False
    with transaction.atomic():
        response = client.generic(method, url, body, content_type)
        if response.status_code >= 500:
            transaction.set_rollback(True)
            return response.status_code, repr(response.exc_info)
        return response.status_code, response.getvalue().decode(errors="replace")
