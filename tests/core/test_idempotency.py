from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.client import encode_multipart
from django.utils import timezone
from rest_framework.test import APIClient

from core.actors import Role
from core.api import idempotency
from core.models import KeptAnswer, Membership, User
from parcels.api.jobs import JobViewSet
from parcels.models import Import
from tests.harness.agency import Agency

CONTENT = b"parcel_id,date,ndvi\n"


@pytest.fixture
def agency(db):
    return Agency("agency")


def upload(client, content=CONTENT, key="one", boundary="cut", path="/api/v1/imports/"):
    form = {"kind": "signals", "file": SimpleUploadedFile("signals.csv", content)}
    media_type = f"multipart/form-data; boundary={boundary}"
    body = encode_multipart(boundary, form)
    return client.generic("POST", path, body, media_type, headers={"Idempotency-Key": key})


@pytest.mark.parametrize("content", [CONTENT, CONTENT * 200_000], ids=["in memory", "on disk"])
def test_a_repeat_gets_the_first_answer_whatever_its_boundary(agency, content):
    client = agency.client()
    first, again = upload(client, content), upload(client, content, boundary="other")
    assert first.status_code == again.status_code == 202
    assert (again.content, again["Location"]) == (first.content, first["Location"])
    assert again["Idempotent-Replayed"] == "true"
    assert Import.objects.get().file.read() == content


def test_another_request_with_the_key_is_refused(agency):
    client = agency.client()
    upload(client)
    assert upload(client, b"other").status_code == 422
    assert upload(client, path="/api/v1/uploads/").status_code == 422
    assert upload(client, key="x" * 256).status_code == 400
    assert Import.objects.count() == 1


def test_json_from_a_login_is_compared_too(agency):
    user = User.objects.create(username="inspector")
    Membership.objects.create(user=user, organisation=agency.organisation, role=Role.INSPECTOR)
    token = upload(agency.client(), path="/api/v1/uploads/").json()["token"]
    csrf = "c" * 32
    client = APIClient(enforce_csrf_checks=True)
    client.force_login(user)
    client.cookies["csrftoken"] = csrf
    headers = {"Idempotency-Key": "one", "X-CSRFToken": csrf}
    answers = [
        client.post("/api/v1/imports/", {"kind": kind, "upload": token}, "json", headers=headers)
        for kind in ("signals", "signals", "parcels")
    ]
    assert [answer.status_code for answer in answers] == [202, 202, 422]
    assert Import.objects.count() == 1


def test_callers_do_not_share_keys(agency):
    for client in (agency.client(), agency.client(), Agency("other").client()):
        upload(client)
    assert Import.objects.count() == 3


@pytest.mark.parametrize("step", [(JobViewSet, "accepted"), (idempotency, "_keep")])
def test_a_crash_after_the_write_leaves_nothing(agency, monkeypatch, step):
    client = agency.client()
    client.raise_request_exception = False
    with monkeypatch.context() as patch:
        patch.setattr(*step, lambda *_: 1 / 0)
        assert upload(client).status_code == 500
    assert not Import.objects.exists()
    assert upload(client).status_code == 202


@pytest.mark.django_db(transaction=True)
def test_simultaneous_duplicates_write_once():
    client = Agency("agency").client()

    def send(_):
        try:
            return upload(APIClient(**client.defaults)).json()["id"]
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as threads:
        answered = set(threads.map(send, range(6)))
    assert answered == {Import.objects.get().pk}


def test_answers_are_sealed_and_later_forgotten(agency):
    token = upload(agency.client(), path="/api/v1/uploads/").json()["token"]
    idempotency.forget_old_answers()
    assert token.encode() not in bytes(KeptAnswer.objects.get().sealed)
    KeptAnswer.objects.update(created_at=timezone.now() - timedelta(hours=49))
    idempotency.forget_old_answers()
    assert not KeptAnswer.objects.exists()


def test_openapi_offers_the_header_on_every_write(client):
    for methods in client.get("/api/schema/?format=json").json()["paths"].values():
        for method, operation in methods.items():
            names = [parameter["name"] for parameter in operation.get("parameters", [])]
            assert names.count("Idempotency-Key") == (method != "get")
