"""Builds the organisation through the API, and does the workers' part in this process."""

import sys
import time
from datetime import timedelta
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.db.models import QuerySet
from django.utils.timezone import localdate
from rest_framework.test import APIClient

from alerts.kinds import Kind, Severity
from alerts.routing import route
from benchmarks.everything import inputs
from benchmarks.live import run
from benchmarks.rust_service import synthetic_weather
from core import jobs, pending
from core.actors import Actor, Role
from core.models import Holding, Job, Organisation, Pending
from parcels.models import Claim, Parcel
from sensors.devices import create_device
from sensors.frost.training import train_stations
from sensors.models import Device, FrostModel
from sensors.readings import store_readings
from tests.harness.agency import Agency
from tests.harness.alerting import contact, member, subscribe
from tests.harness.service import Installation
from workers.tasks import JOB_HANDLERS, drain_pending

# At the usual size.
DEVICES, INSPECTORS, FARMERS, NOTICES, DECISIONS, ASSIGNED = 5, 5, 50, 20, 200, 500
COLDER_BY_C, COLD_EVERY, SHORT_PROBE_DAYS = 23, 4, 40


def build(service: Installation, files: Path, scale: int) -> None:
    agency = Agency("a")
    admin = member(agency, "admin", Role.ADMIN)
    api = agency.client(Role.ADMIN)
    for name in "parcels.gpkg", "signals.parquet", "sites.csv", "scouting.csv":
        with (files / name).open("rb") as file:
            _post(api, "imports", kind=Path(name).stem, file=file)
    _work(agency)
    _add_people(agency, scale)
    subscribe(contact(agency, admin), kinds=[Kind.FROST])
    run(service, "import", "scenes", files / "scenes", "--org", "a", "--offset", 0)
    _work(agency)
    _add_the_rest(agency, api, admin.pk, files, scale)


def _add_the_rest(agency: Agency, api: APIClient, admin: int, files: Path, scale: int) -> None:
    """Around the subject, a doubtful claim on a coffee site."""
    subject = Parcel.objects.get(pk=doubtful().filter(parcel__parcel_id__regex="[05]$")[0].pk)
    member(agency, "farmer", Role.FARMER, subject.holding.name)  # type: ignore[union-attr]
    _add_devices(agency, files, subject, DEVICES * scale)
    _add_casework(api, subject, admin, scale)
    _work(agency)
    with connection.cursor() as cursor:
        cursor.execute("VACUUM ANALYZE")


def doubtful() -> QuerySet:
    claims: QuerySet = Claim.objects.assessed_for(Actor.operator(Organisation.objects.get()))
    return claims.filter(verdict="doubtful").order_by("pk")


def _post(api: APIClient, path: str, **body: Any) -> None:
    answer = api.post(
        f"/api/v1/{path}/", body, "multipart" if "file" in body else "json", SERVER_NAME="localhost"
    )
    if answer.status_code >= 300:
        raise SystemExit(f"{path}: {answer.content!r}")


def _work(agency: Agency) -> None:
    while Job.objects.unfinished().exists() or pending.due_topics():
        for topic in "jobs", *pending.due_topics():
            start_s, start_cpu_s = time.perf_counter(), time.process_time()
            if topic == "jobs":
                jobs.work_through(agency.organisation.pk, JOB_HANDLERS)
            else:
                drain_pending(topic)
            wall_s, cpu_s = time.perf_counter() - start_s, time.process_time() - start_cpu_s
            print(f"{wall_s:8.3f} s {cpu_s:8.3f} s of CPU  building: {topic}", file=sys.stderr)
    route(agency.organisation.pk)
    faults = [*Job.objects.exclude(error="").values("error"), *Pending.objects.values("topic")]
    if faults:
        raise SystemExit(f"Work failed: {faults}")


def _add_people(agency: Agency, scale: int) -> None:
    for number in range(INSPECTORS * scale):
        inspector = contact(agency, member(agency, f"inspector{number}"))
        subscribe(inspector, kinds=[Kind.SENSOR], min_severity=Severity.ALERT)
    for holding in Holding.objects.order_by("name")[: FARMERS * scale]:
        farmer = member(agency, f"farmer{holding.pk}", Role.FARMER, holding.name)
        subscribe(contact(agency, farmer), holding=holding)


def _add_devices(agency: Agency, files: Path, subject: Parcel, count: int) -> None:
    """The first station and probe have the long history, and stand on the subject."""
    rng = np.random.default_rng(0)
    others = Parcel.objects.exclude(pk=subject.pk).order_by("parcel_id")[: count - 1]
    for number, parcel in enumerate([subject, *others]):
        if number:
            air, soil = synthetic_weather(rng), inputs.probe_readings(number, SHORT_PROBE_DAYS)
            air["air_temperature"] -= COLDER_BY_C * (number % COLD_EVERY == 1)
        else:
            air, soil = (
                pd.read_csv(files / name, parse_dates=["time"])
                for name in ("station.csv", "probe.csv")
            )
        place = {"longitude": parcel.longitude, "latitude": parcel.latitude, "timezone": "UTC"}
        for kind, readings, more in (
            (Device.Kind.STATION, air, {}),
            (Device.Kind.PROBE, soil, {"parcel_id": parcel.pk}),
        ):
            device = create_device(agency.actor, kind, name=f"{kind} {number}", **place, **more)
            store_readings(device, readings)
    # Training takes seconds for each station, so they all get the first one's model.
    first, *rest = Device.objects.filter(kind=Device.Kind.STATION).order_by("pk")
    train_stations([first.pk])
    model = FrostModel.objects.get()
    for station in rest:
        model.station = station
        model.save()


def _add_casework(api: APIClient, subject: Parcel, assignee: int, scale: int) -> None:
    doubted = list(doubtful().values_list("pk", flat=True))
    for claim in dict.fromkeys([subject.pk, *doubted[: NOTICES * scale]]):
        _post(api, "notices", claim=claim, deadline=localdate() + timedelta(days=14))
    others = Claim.objects.exclude(pk__in=doubted).order_by("pk")
    claims = list(others.values_list("pk", flat=True))
    for part in range(scale):
        ids = claims[part::scale]
        decided = [{"claim": claim} for claim in ids[:DECISIONS]]
        _post(api, "claims/assign", claims=ids[:ASSIGNED], assignee=assignee)
        _post(api, "reviews/bulk", claims=decided, decision="confirmed")
        _post(api, "invitations", role="adviser")
    _post(api, f"seasons/{inputs.SEASON}/sample", size=DECISIONS * scale)
    photo = SimpleUploadedFile("synthetic.pdf", b"%PDF-1.4 %%EOF")
    _post(api, "attachments", claim=subject.pk, file=photo)
