"""Assesses every kind of risk again when parcels, or what is known of them, have changed."""

from collections import defaultdict

from alerts.watches import frost, rust, soil
from parcels.models import Parcel
from sensors.risks import end_past_risks

# Each keeps its lock until the commit. Rust can take minutes, which no frost alarm may wait for.
WATCHES = [rust.watch_parcels, frost.watch_parcels, soil.watch_parcels]


def watch_registers(organisation_ids: list[int]) -> None:
    for organisation_id in organisation_ids:
        for watch in WATCHES:
            watch(organisation_id)
        end_past_risks(organisation_id)


def watch_sites(parcel_ids: list[int]) -> None:
    owned = defaultdict(list)
    parcels = Parcel.objects.filter(pk__in=parcel_ids)
    for pk, organisation_id in parcels.values_list("pk", "season__organisation"):
        owned[organisation_id].append(pk)
    for organisation_id, own in sorted(owned.items()):
        for watch in WATCHES:
            watch(organisation_id, own)
