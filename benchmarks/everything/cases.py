"""The requests that the URL configuration alone does not give: filters, formats and writes."""

from datetime import timedelta
from pathlib import Path
from typing import Any

import pandas as pd
from django.utils import timezone

from benchmarks.everything.organisation import doubtful
from monitoring.ogc.catalogue import COLLECTIONS
from parcels.models import Claim, Parcel

API, BIG = "/api/v1/", "page_size=1000"
TILES = ["{far}", "{middle}", "{near}"]

QUERIES = {
    f"{API}claims/": [
        *(BIG, f"{BIG}&format=geojson", "status=doubtful", "status=confirmed,rejected"),
        *("status=pending", "status=doubtful,not_assessable", "search=synthetic-0004"),
        *("marker=mowing", "assignee=me", "sample=true", "crop=none", "bbox={bbox}"),
        "holding={holding}",
    ],
    f"{API}claims/export/": ["as=xlsx", "as=gpkg", "status=doubtful"],
    f"{API}seasons/{{year}}/training-set/": ["dropped=true"],
    f"{API}parcels/": [BIG, f"{BIG}&format=geojson", "bbox={bbox}", "parcel_id=none"],
    f"{API}risks/": [
        *(BIG, f"{BIG}&format=geojson", "kind=rust", "level=alarm", "date={today}"),
        *("bbox={bbox}", "holding={holding}"),
    ],
    f"{API}risks/attention/": ["kind=frost", "date={today}"],
    f"{API}alerts/": [BIG, "kind=sensor", "state=cleared", "bbox={bbox}", "holding={holding}"],
    f"{API}alerts/feed/": [BIG, "kind=sensor"],
    f"{API}alerts/cap/": [BIG, "kind=sensor"],
    f"{API}scouting/": [BIG, "parcel={claim}"],
    f"{API}stations/{{station}}/readings/": [BIG, f"{BIG}&step=hour"],
    f"{API}probes/{{probe}}/readings/": [BIG],
    **{f"{API}{name}/": [BIG] for name in ("reviews", "notices", "audit", "deliveries")},
    **{f"{API}{name}/": [BIG] for name in ("subscriptions", "contacts", "members", "holdings")},
    **{f"/ogc/collections/{name}/items": ["limit=1000", "bbox={bbox}"] for name in COLLECTIONS},
    **{f"/tiles/claims/{tile}.mvt": ["season={year}", "status=doubtful"] for tile in TILES},
    **{f"/tiles/risks/{tile}.mvt": ["unrated=true", "date={today}"] for tile in TILES},
    "/admin/parcels/claim/": ["q=0004", "status=doubtful", "p=40"],
    "/admin/parcels/parcel/": ["q=0004"],
    "/admin/parcels/review/": ["q=0004"],
    "/admin/core/auditentry/": ["q=review"],
    "/healthz": ["only=web"],
    "/admin/alerts/": ["kind=frost", "page=2"],
}


def writes(files: Path, known: dict[str, Any], scheme: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """Bodies by method and address. Words after the address only tell cases apart."""
    now, claim = timezone.now(), known["claim"]
    undecided = Claim.objects.filter(decision="", assignee=None).order_by("pk")
    ids = list(undecided.values_list("pk", flat=True)[:1000])
    unnoticed = doubtful().last()
    parcel = Parcel.objects.get(pk=claim)
    corners = [(0, 0), (0.001, 0), (0.001, 0.001), (0, 0)]
    ring = [(parcel.longitude + east, parcel.latitude + north) for east, north in corners]
    outline = {"geometry": {"type": "Polygon", "coordinates": [ring]}}
    groups = dict(pd.read_csv(files / "groups.csv").to_numpy())
    times = [(now - timedelta(minutes=ago)).isoformat() for ago in range(10_000)]
    air = [{"time": time, "air_temperature": 4.5} for time in times]
    soil = [{"time": time, "depth_cm": 20, "moisture": 25} for time in times]
    scheme["attributes"][0]["threshold"] += 5 * scheme["attributes"][0]["step"]
    draft = {"attributes": scheme["attributes"]}
    return {
        "POST reviews/": {"claim": claim, "decision": "rejected", "reason": "Seen."},
        "POST reviews/bulk/ of 500": {
            "claims": [{"claim": each} for each in ids[:500]],
            "decision": "confirmed",
        },
        "POST claims/assign/ of 1,000": {"claims": ids, "assignee": known["admin"]},
        "PATCH claims/{claim}/": {"crop": "another crop"},
        "POST claims/{claim}/withdraw/": {},
        "POST seasons/{year}/sample/ of 500": {"size": 500, "seed": 1},
        "POST seasons/{year}/crop-groups/": {"groups": groups},
        "POST seasons/{year}/crop-groups/upload/": {"file": files / "groups.csv"},
        "POST parcels/": {"parcel_id": "drawn", "crop": "rye", **outline},
        "PATCH parcels/{claim}/": outline,
        "PATCH parcels/{claim}/site/": {"frost_offset_c": -1},
        "POST notices/": {
            "claim": unnoticed and unnoticed.pk,
            "deadline": now.date() + timedelta(days=14),
        },
        "POST notices/{notice}/answer/": {"answer": "It is rye."},
        "POST runs/": {"season": known["year"]},
        "POST extractions/": {},
        "POST imports/": {"kind": "scouting", "file": files / "scouting.csv"},
        "POST stations/": {"name": "New", "longitude": 10, "latitude": 50, "timezone": "UTC"},
        "PATCH stations/{station}/": {"altitude_m": 410},
        "POST stations/{station}/readings/ of 1": {"readings": air[:1]},
        "POST stations/{station}/readings/ of 10,000": {"readings": air},
        "POST probes/{probe}/readings/ of 1": {"readings": soil[:1]},
        "POST probes/{probe}/readings/ of 10,000": {"readings": soil},
        "POST scouting/": {"parcel": claim, "date": now.date(), "incidence": 5},
        "POST rust-schemes/preview/": draft,
        "POST rust-schemes/": draft | {"based_on": scheme["version"]},
        "POST alerts/{alert}/acknowledge/": {},
        "POST invitations/": {"role": "adviser"},
        "POST keys/": {"role": "adviser"},
    }
