import socket
from uuid import uuid4

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils.timezone import localdate

from alerts.outbox import send_test
from core.actors import Role
from core.models import Holding, Organisation
from parcels.models import Extraction, Parcel
from sensors.models import Device
from tests.harness.alerting import contact, member, subscribe
from tests.harness.grower import Farm


@pytest.fixture
def farm(db, settings, monkeypatch):
    """An organisation with a row in every list. Its free text holds the word `private`."""
    monkeypatch.setattr(socket, "getaddrinfo", lambda host, *_, **__: pytest.fail(f"DNS: {host}"))
    settings.SECRET_KEY = uuid4().hex  # Counters are named by it, so no other test shares these.
    farm = Farm()
    owner, claim, text = farm.client(Role.ADMIN), farm.parcel.pk, "private-text"
    place = {"name": text, "longitude": 11, "latitude": 48, "timezone": "UTC"}
    for url, body in {
        "scouting": {"parcel": claim, "date": localdate(), "incidence": 5},
        "invitations": {"role": "adviser", "email": f"{text}@example.org"},
        "probes": place,
        "attachments": {
            "claim": claim,
            "file": SimpleUploadedFile(f"{text}.pdf", b"%PDF-1.4 %%EOF"),
        },
        "seasons/2024/sample": {"size": 5},
        "reviews": {"claim": claim, "decision": "rejected", "reason": text},
    }.items():
        kind = "multipart" if "file" in body else "json"
        assert owner.post(f"/api/v1/{url}/", body, format=kind).status_code == 201, url
    farm.user = member(farm, f"{text}-admin", Role.ADMIN)
    recipient = contact(farm, farm.user, address=f"{text}@example.org")
    subscribe(recipient)
    send_test(recipient)
    Extraction.objects.create(organisation=farm.organisation, state="done")
    Device.objects.update(name=text)
    Organisation.objects.update(name=text)
    Holding.objects.filter(name="North").update(name=text)
    Parcel.objects.filter(pk=claim).update(parcel_id=text)
    return farm
