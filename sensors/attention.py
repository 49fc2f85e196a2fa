"""What needs someone today: risks grouped by their source, and sensors that give no data."""

from typing import Any

from django.db.models import Count, Max, Min, QuerySet

from sensors.devices import health_of
from sensors.models import Device

MAX_GROUPS = 200
EDGES = {
    "west": Min("parcel__longitude"),
    "south": Min("parcel__latitude"),
    "east": Max("parcel__longitude"),
    "north": Max("parcel__latitude"),
}


def risk_groups(risks: QuerySet) -> tuple[list[dict[str, Any]], bool]:
    """One for each kind, level and sensor, worst and largest first; and whether more exist."""
    found = list(
        risks.values("kind", "urgency", "device")
        .annotate(parcels=Count("pk"), first=Min("pk"), **EDGES)
        .order_by("-urgency", "-parcels", "first")[: MAX_GROUPS + 1]
    )
    examples = risks.select_related("parcel__claim", "device").defer("parcel__geometry")
    by_id = examples.in_bulk([group["first"] for group in found])
    groups = [
        group | {"example": by_id[group["first"]], "bounds": [group[edge] for edge in EDGES]}
        for group in found[:MAX_GROUPS]
        if group["first"] in by_id  # unless a worker has just changed its level
    ]
    return groups, len(found) > MAX_GROUPS


def ailing_devices(devices: QuerySet) -> list[Device]:
    return [
        device
        for device in devices.filter(active=True).order_by("name", "pk")
        if health_of(device)["state"] != "ok"
    ]
