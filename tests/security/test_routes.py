import json
import re
from urllib.parse import urlencode

import pytest
from django.apps import apps
from django.test import Client
from django.urls import resolve

from alerts import feed
from core.actors import Role
from core.api.problems import API_PATHS
from core.models import Holding
from tests.harness.agency import Agency
from tests.harness.alerting import member
from tests.harness.routes import answer, fill, known_values, routes

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
NAMES_A_ROW = re.compile(r"\b(pk|object_id|year|event_id|uuid)>")


def offered_methods(url):
    view = resolve(url).func
    if not hasattr(view, "cls"):
        return "GET", "POST"
    handlers = getattr(view, "actions", None) or dir(view.cls)
    return [method for method in METHODS if method.lower() in handlers]


def records(farm):
    """The farm's rows; and every row of the tables that belong to it only through another."""
    found = {}
    for label in "core", "parcels", "sensors", "alerts":
        for model in apps.get_app_config(label).get_models():
            rows = model.objects.order_by("pk")
            if path := getattr(rows, "organisation_path", None):
                found[model] = list(rows.filter(**{path: farm.organisation.pk}).values())
            elif label != "core":
                found[model] = list(rows.values())
    return found


def test_no_route_shows_or_changes_another_organisation(farm):
    values, other = known_values(farm), Agency("other")
    Holding.objects.create(organisation=other.organisation, name="Own")
    urls = {route: fill(route, values) for route in routes()}
    claim, holding = farm.parcel.pk, farm.parcel.holding_id
    body = {"claim": claim, "claims": [claim], "parcel": claim, "holding": holding, "season": 2024}
    body |= {"organisation": farm.organisation.pk, "ids": [values["pk"]["alerts"]], "post": "yes"}
    body |= {"decision": "accepted", "reason": "Seen.", "crop": "rye", "assignee": None}
    as_json = json.dumps(body), "application/json"
    as_form = urlencode(body, doseq=True), "application/x-www-form-urlencoded"

    owner = Client()
    owner.force_login(farm.user)
    details = [url for route, url in urls.items() if re.search(r"^/api/.*<pk>[^/]*/$", route)]
    seen = [answer(owner, "GET", url, "") for url in details]
    assert {status for status, _ in seen} == {200}, "the ids must be real"
    assert sum("private-text" in text for _, text in seen) > 5

    feed.head()  # Any reader of the feed numbers the new events of all organisations.
    before, faults = records(farm), []
    for role in None, *Role:
        client = Client()
        user = role and member(other, role.value, role, "Own" if role == Role.FARMER else None)
        for route, url in urls.items():
            if role and url == "/api/schema/":  # slow to make, and blind to who asks
                continue
            for method in METHODS if role == Role.ADMIN else offered_methods(url):
                if user and not getattr(client.cookies.get("sessionid"), "value", ""):
                    client.force_login(user)  # at first, and after the route that logs out
                sent = as_json if url.startswith(API_PATHS) else as_form
                status, text = answer(client, method, url, *sent)
                is_served = status < 300 and NAMES_A_ROW.search(route)
                is_fault = status >= 500 and (url, status) != ("/healthz", 503)  # no workers here
                if is_fault or is_served or "private-text" in text:
                    faults.append(f"{role} {method} {url} {status} {text[:150]!r}")
    assert not faults, "\n".join(faults)
    assert [model for model, rows in records(farm).items() if rows != before[model]] == []


@pytest.mark.parametrize("route", ["/api/v1/new/<int:pk>/", "/<slug:new>/", "/(?P<new>.+)/"])
def test_a_route_that_cannot_be_filled_fails_the_walk(route):
    with pytest.raises(KeyError, match="new"):
        fill(route, {"pk": {"claims": 1}})
