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


def risk_groups(risks: QuerySet) -> list[dict[str, Any]]:
    """As `sensors.index.groups.source_groups`, but from the database."""
    groups = risks.values("kind", "urgency", "device").order_by()
    return [
        group | {"bounds": [group[edge] for edge in EDGES]}
        for group in groups.annotate(parcels=Count("pk"), first=Min("pk"), **EDGES)
    ]


def urgent_first(group: dict[str, Any]) -> tuple[int, int, int]:
    return -group["urgency"], -group["parcels"], group["first"]


def ailing_devices(devices: QuerySet) -> list[Device]:
    return [
        device
        for device in devices.filter(active=True).order_by("name", "pk")
        if health_of(device)["state"] != "ok"
    ]
