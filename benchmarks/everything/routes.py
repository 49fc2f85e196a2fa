"""Times requests in this process, with its CPU time and that of its database connection."""

import re
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import psutil
from django.apps import apps
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.urls import resolve
from django.utils.timezone import localdate
from rest_framework.test import APIClient

from alerts import feed
from alerts.models import Delivery, Event, Notice
from benchmarks.everything import cases, inputs
from benchmarks.everything.timing import Timing, Timings, keep
from benchmarks.live import tile_at
from core.models import User
from monitoring.ogc.catalogue import COLLECTIONS
from monitoring.urls import api
from parcels.models import Parcel
from sensors.models import Device, Risk
from tests.harness.routes import PARAMETER, fill, routes

REPEATS, REPEAT_FOR_S, ONCE_PAST_CPU_S = 3, 0.3, 2.0
ZOOMS = {"far": 7, "middle": 11, "near": 14}


class Visitor:
    def __init__(self, username: str) -> None:
        self.client = APIClient(raise_request_exception=False, SERVER_NAME="localhost")
        self.client.force_login(User.objects.get(username=username))

    def timed(self, method: str, url: str, body: dict[str, Any] | None = None) -> Timing:
        """The best of a few, after a first that fills the caches."""
        tries = [self._once(method, url, body)]
        while not tries[0].fault and tries[0].cpu_s < ONCE_PAST_CPU_S and len(tries) <= REPEATS:
            tries.append(self._once(method, url, body))
            if sum(each.wall_s for each in tries[1:]) > REPEAT_FOR_S:
                break
        return min(tries)._replace(first_s=tries[0].wall_s)

    def _once(self, method: str, url: str, body: dict[str, Any] | None) -> Timing:
        """Writes are rolled back. Statements that bypass Django's cursor are not counted."""
        queries, options = [], dict[str, Any]()

        def count(execute: Any, sql: str, *rest: Any) -> Any:
            queries.append(sql)
            return execute(sql, *rest)

        if url == "/metrics":
            options = {"headers": {"Authorization": f"Bearer {settings.METRICS_TOKEN}"}}
        elif body is not None:
            options = {"data": body, "format": "json"}
            if path := body.get("file"):
                upload = SimpleUploadedFile(path.name, path.read_bytes())
                options = {"data": body | {"file": upload}, "format": "multipart"}
        connection.ensure_connection()
        database = psutil.Process(connection.connection.info.backend_pid)
        start_cpu_s, start_s = _cpu_s(database), time.perf_counter()
        with connection.execute_wrapper(count):
            if body is None:
                answer = self.client.get(url, **options)
            else:
                with transaction.atomic():
                    answer = getattr(self.client, method.lower())(url, **options)
                    transaction.set_rollback(True)
            content = answer.getvalue()
        wall_s, cpu_s = time.perf_counter() - start_s, _cpu_s(database) - start_cpu_s
        size = len(content) + int(answer.request.get("CONTENT_LENGTH") or 0)
        fault = f"({answer.status_code})" if answer.status_code >= 300 else ""
        return Timing(wall_s, cpu_s, size, None, len(queries), fault)


def _cpu_s(database: psutil.Process) -> float:
    return time.process_time() + sum(database.cpu_times()[:2])


def _known() -> dict[str, Any]:
    """The subject is a doubtful claim with a notice, coffee, a station and a probe."""
    notice = Notice.objects.earliest("pk")
    parcel = Parcel.objects.get(pk=notice.claim_id)
    x, y = parcel.longitude, parcel.latitude
    return {
        "year": inputs.SEASON,
        "today": localdate(),
        "claim": parcel.pk,
        "holding": parcel.holding_id,
        "notice": notice.pk,
        "alert": notice.alert_id,
        "admin": User.objects.get(username="admin").pk,
        "bbox": f"{x - 0.02},{y - 0.02},{x + 0.02},{y + 0.02}",
        **{kind: Device.objects.filter(kind=kind).earliest("pk").pk for kind in Device.Kind.values},
        **{name: tile_at(zoom, x, y) for name, zoom in ZOOMS.items()},
    }


def _parameters(known: dict[str, Any]) -> dict[str, Any]:
    models = [model for model in apps.get_models() if model._meta.app_label != "sessions"]
    rows = {
        str(model._meta.model_name): model._base_manager.order_by("pk").values_list("pk").first()
        for model in models
    }
    firsts = {name: row[0] if row else 1 for name, row in rows.items()}
    firsts |= dict.fromkeys(["parcel", "claim"], known["claim"])
    ids = {prefix: firsts[view.queryset.model._meta.model_name] for prefix, view, _ in api.registry}
    ids |= {"probes": known["probe"], "inspectors": known["admin"], "revoke": ids["invitations"]}
    ids["risks"] = Risk.objects.current().values_list("pk", flat=True).last() or 1
    ids |= {"items": known["claim"], "alerts": known["alert"]}
    return {
        **dict.fromkeys(["pk", "id"], ids),
        "object_id": firsts,
        "parcel": known["claim"],
        "year": known["year"],
        "event_id": Event.objects.earliest("pk").uuid,
        "uuid": Delivery.objects.earliest("pk").uuid,
        "name": "claims",
        "app_label": "parcels",
        "day": inputs.SCENE_DAY,
        **dict.fromkeys(["cycle", "irrigation"], 1),
        **dict.fromkeys(["token", "uidb64", "url"], "unknown"),
        **dict.fromkeys(["version", *"zxy"], 0),
    }


def _reads(
    known: dict[str, Any], admin: Visitor, only: re.Pattern[str]
) -> Iterator[tuple[str, str]]:
    """Names, which are the same at every size, and addresses."""
    parameters = _parameters(known)
    for route in routes():
        name = PARAMETER.sub(lambda found: f"{{{found[found.lastindex or 0]}}}", route)
        yield name, fill(route, parameters)
    for path, queries in cases.QUERIES.items():
        for query in queries:
            yield f"{path}?{query}", f"{path}?{query}".format_map(known)
    for collection in COLLECTIONS:
        items = f"/ogc/collections/{collection}/items"
        for feature in admin.client.get(f"{items}?limit=1").json()["features"]:
            yield f"{items}/{{pk}}", f"{items}/{feature['id']}"
    for kind, name in ("parcels", "parcels.gpkg"), ("signals", "signals.parquet"):
        preview = f"/api/v1/uploads/{{token}}/preview/?kind={kind}"
        if not only.search(f"GET {preview}"):
            continue
        with (known["files"] / name).open("rb") as file:
            token = admin.client.post("/api/v1/uploads/", {"file": file}).json()["token"]
        yield preview, preview.format(token=token)
        admin.client.delete(f"/api/v1/uploads/{token}/")


def time_routes(files: Path, only: re.Pattern[str]) -> tuple[Timings, list[str]]:
    """Also gives the routes that no request was served by."""
    feed.head()  # numbers the events, as any reader of the feed does
    known, timings = _known() | {"files": files}, Timings()
    admin, farmer = Visitor("admin"), Visitor("farmer")
    refused, served = {}, set()

    def time_case(who: Visitor, name: str, url: str, body: dict[str, Any] | None = None) -> None:
        if not only.search(name):
            return
        timing, route = who.timed(name.split()[0], url, body), resolve(url.split("?")[0]).route
        is_chosen = who is admin and (body is not None or "?" in url)
        if not timing.fault or is_chosen or timing.fault.startswith("(5"):
            keep(timings, name, timing)
            served.add(route)
        elif who is admin:
            refused[route] = f"{name.removeprefix('GET ')} {timing.fault}"

    for name, url in _reads(known, admin, only):
        time_case(admin, f"GET {name}", url)
        if not url.startswith(("/api/schema/", "/metrics", "/healthz")):  # blind to who asks
            time_case(farmer, f"GET {name} as a farmer", url)
    scheme = admin.client.get(f"{cases.API}rust-schemes/current/").json()
    for case, body in cases.writes(files, known, scheme).items():
        method, path = case.split(" ", 1)
        url = cases.API + path.split()[0].format_map(known)
        time_case(admin, f"{method} {cases.API}{path}", url, body)
    return timings, [text for route, text in refused.items() if route not in served]
