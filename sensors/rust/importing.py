"""Imports coffee plots and scouting records, whether a command or an upload brought them."""

import hashlib
import uuid
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
from django.db import connection, transaction
from django.utils import timezone

from core import bulk, pending
from core.actors import Actor
from parcels.importing.files import complete
from parcels.importing.outcome import Outcome
from parcels.models import Import
from parcels.topics import REGISTER_CHANGED
from parcelwatch.readers.report import Report, quoted
from parcelwatch.readers.rust_records import read_scouting, read_sites
from parcelwatch.rust.records import latest_day
from sensors.models import ScoutingRecord, Site
from sensors.risks import present_parcels
from sensors.sites import site_keys
from sensors.topics import SCOUTING_CHANGED

STORE_SITES = """
    INSERT INTO sensors_site AS site (organisation_id, parcel_id, grows_coffee, rust_values,
        frost_crop, stage, frost_offset_c, uses_open_meteo)
    SELECT %s, parcel_id, grows_coffee, rust_values, '', '', 0, false FROM incoming
    ON CONFLICT (organisation_id, parcel_id) DO UPDATE
    SET grows_coffee = coalesce(excluded.grows_coffee, site.grows_coffee),
        rust_values = site.rust_values || excluded.rust_values
    WHERE coalesce(excluded.grows_coffee, site.grows_coffee) IS DISTINCT FROM site.grows_coffee
        OR NOT site.rust_values @> excluded.rust_values
    RETURNING xmax = 0
"""
VISIT_COLUMNS = {
    "client_id": "uuid",
    "parcel": "int8",
    "date": "date",
    **dict.fromkeys(
        ["leaves_inspected", "leaves_with_rust", "incidence", "longitude", "latitude"], "float8"
    ),
}
STORE_VISITS = """
    INSERT INTO sensors_scoutingrecord AS visit (organisation_id, recorded_by, client_id,
        parcel_id, date, leaves_inspected, leaves_with_rust, incidence, location)
    SELECT %s, %s, client_id, parcel, date, leaves_inspected, leaves_with_rust, incidence,
        ST_Point(longitude, latitude, 4326)
    FROM incoming
    ON CONFLICT (client_id) DO UPDATE
    SET (leaves_inspected, leaves_with_rust, incidence, recorded_by) = (excluded.leaves_inspected,
        excluded.leaves_with_rust, excluded.incidence, excluded.recorded_by)
    WHERE visit.organisation_id = excluded.organisation_id
        AND (visit.leaves_inspected, visit.incidence)
        IS DISTINCT FROM (excluded.leaves_inspected, excluded.incidence)
    RETURNING xmax = 0
"""


@transaction.atomic
def import_sites(actor: Actor, record: Import, path: Path, name: str) -> None:
    """An empty cell leaves the stored value as it is."""
    organisation, report = actor.organisation.pk, Report(name)
    frame = read_sites(path, report, site_keys(organisation))
    _parcels(organisation, frame, report)
    report.raise_errors()
    keys = [key for key in frame.columns if key not in ("parcel_id", "grows_coffee")]
    rows = (
        (
            parcel_id,
            None if coffee is None else bool(coffee),
            {key: value for key, value in zip(keys, values, strict=True) if value is not None},
        )
        for parcel_id, coffee, *values in bulk.frame_rows(
            frame.reindex(columns=["parcel_id", "grows_coffee", *keys])
        )
    )
    columns = {"parcel_id": "text", "grows_coffee": "bool", "rust_values": "jsonb"}
    counts = _store(STORE_SITES, [organisation], columns, rows, len(frame))
    if counts["unchanged"] < len(frame):
        bulk.refresh_statistics(Site)
        pending.note(REGISTER_CHANGED, [organisation])
    complete(actor, record, Outcome(report.warnings, counts))


@transaction.atomic
def import_scouting(actor: Actor, record: Import, path: Path, name: str) -> None:
    organisation, report = actor.organisation.pk, Report(name)
    frame = read_scouting(path, report)
    parcels = _parcels(organisation, frame, report)
    today = latest_day(timezone.now(), parcels["longitude"].fillna(180).to_numpy())
    future = frame["date"].to_numpy() > today
    report.errors(frame.index.to_numpy(), future, "the date is in the future")
    report.raise_errors()
    frame = frame.assign(parcel=parcels["pk"].to_numpy(np.int64), date=frame["date"].dt.date)
    frame = frame.sort_values(["incidence", "leaves_inspected"])
    frame["client_id"] = _identities(organisation, frame)
    rows = bulk.frame_rows(frame[list(VISIT_COLUMNS)])
    counts = _store(STORE_VISITS, [organisation, actor.name], VISIT_COLUMNS, rows, len(frame))
    if counts["changed"]:
        report.warn(
            f"{counts['changed']:,} records replace those that an earlier file gave "
            "for the same parcel, date and place"
        )
    if counts["unchanged"] < len(frame):
        bulk.refresh_statistics(ScoutingRecord)
        pending.note(SCOUTING_CHANGED, [organisation])
    complete(actor, record, Outcome(report.warnings, counts))


def _parcels(organisation_id: int, frame: pd.DataFrame, report: Report) -> pd.DataFrame:
    """The parcel of each row, in the latest season."""
    ids, columns = frame["parcel_id"], ["parcel_id", "pk", "longitude"]
    found = bulk.read_rows(present_parcels(organisation_id).values_list(*columns))
    parcels = pd.DataFrame(found, columns=columns).set_index("parcel_id").reindex(ids).astype(float)
    report.errors(
        frame.index.to_numpy(),
        parcels["pk"].isna().to_numpy() & (ids != "").to_numpy(),
        lambda at: f"the latest season has no parcel {quoted(ids.iloc[at])}",
    )
    return parcels


def _identities(organisation_id: int, frame: pd.DataFrame) -> list[uuid.UUID]:
    """By parcel, date, place and turn there, so that a mended file mends its records."""
    turns: Counter[str] = Counter()
    identities = []
    for visit in bulk.frame_rows(frame[["parcel_id", "date", "longitude", "latitude"]].round(6)):
        spot = "|".join(map(str, visit))
        turns[spot] += 1
        digest = hashlib.sha256(f"{organisation_id}|{spot}|{turns[spot]}".encode()).digest()
        identities.append(uuid.UUID(bytes=digest[:16]))
    return identities


def _store(
    statement: str, values: list[int | str], columns: dict[str, str], rows: bulk.Rows, total: int
) -> Counter[str]:
    with bulk.staged("incoming", columns, rows), connection.cursor() as cursor:
        cursor.execute(statement, values)
        is_new = [row[0] for row in cursor.fetchall()]
    added = sum(is_new)
    return Counter(added=added, changed=len(is_new) - added, unchanged=total - len(is_new))
