"""Stores parcels and their claims. Parcels that the file does not mention stay as they are."""

from itertools import chain
from pathlib import PurePath

import numpy as np
import pandas as pd
import shapely
from django.db import connection

from core import bulk
from core.actors import Actor
from core.models import Holding, Organisation
from parcels.crops import spellings
from parcels.importing.outcome import Outcome
from parcels.models import Claim, Parcel, Season
from parcelwatch.errors import InputError, Problem
from parcelwatch.readers.parcels import ParcelTable
from parcelwatch.readers.report import Report

AMENDS_DECIDED = "amends a decided claim; the decision stays with the earlier version"
KEEPS_AMENDMENT = "the crop has been amended since it was imported; the amendment stays"
STAYS_WITHDRAWN = "changes a withdrawn claim, which stays withdrawn"

# Analysing takes seconds in a large register. Autovacuum ignores fewer changes too.
ROWS_WORTH_ANALYSING = 50

INCOMING = {
    "source_row": "int4",
    "parcel_id": "text",
    "crop": "text",
    "holding_id": "int8",
    "longitude": "float8",
    "latitude": "float8",
    "altitude_m": "float8",
    "outline": "bytea",
}

# A redrawn outline amends a claim as a new crop does; an empty altitude or holding erases nothing.
# A file that only repeats its earlier crop says nothing new, and so undoes no amendment.
UPDATE_KNOWN = """
    WITH compared AS (
        SELECT incoming.*, parcel.id, parcel.geometry AS former_geometry, claim.decision,
               claim.withdrawn,
               ST_AsBinary(parcel.geometry, 'NDR') <> outline AS redrawn,
               incoming.crop NOT IN (claim.crop, claim.imported_crop) AS recropped,
               incoming.crop <> claim.imported_crop AS relisted,
               incoming.crop <> claim.crop AND incoming.crop = claim.imported_crop AS outdated,
               (incoming.altitude_m IS NOT NULL
                AND incoming.altitude_m IS DISTINCT FROM parcel.altitude_m)
               OR (incoming.holding_id IS NOT NULL
                   AND incoming.holding_id IS DISTINCT FROM parcel.holding_id) AS redescribed
        FROM incoming
        JOIN parcels_parcel AS parcel
          ON parcel.season_id = %(season)s AND parcel.parcel_id = incoming.parcel_id
        JOIN parcels_claim AS claim ON claim.parcel_id = parcel.id
    ), parcels AS (
        UPDATE parcels_parcel AS parcel
        SET geometry = ST_GeomFromWKB(outline, 4326),
            area_ha = NULLIF(ST_Area(ST_GeomFromWKB(outline, 4326)::geography), 0) / 10000,
            longitude = compared.longitude,
            latitude = compared.latitude,
            altitude_m = COALESCE(compared.altitude_m, parcel.altitude_m),
            holding_id = COALESCE(compared.holding_id, parcel.holding_id)
        FROM compared WHERE parcel.id = compared.id AND (redrawn OR redescribed)
    ), caught_up AS (
        UPDATE parcels_claim AS claim SET imported_crop = compared.crop
        FROM compared
        WHERE claim.parcel_id = compared.id AND relisted AND NOT (redrawn OR recropped)
    ), amended AS (
        UPDATE parcels_claim AS claim
        SET crop = CASE WHEN recropped THEN compared.crop ELSE claim.crop END,
            imported_crop = compared.crop, version = version + 1, decision = ''
        FROM compared WHERE claim.parcel_id = compared.id AND (redrawn OR recropped)
        RETURNING compared.id, claim.version, claim.crop, claim.withdrawn,
                  CASE WHEN redrawn THEN former_geometry END AS former_geometry
    ), versions AS (
        INSERT INTO parcels_claimversion
            (claim_id, number, crop, withdrawn, former_geometry, declared_by, declared_at)
        SELECT id, version, crop, withdrawn, former_geometry, %(source)s, now() FROM amended
    )
    SELECT source_row, redrawn OR recropped OR redescribed,
           (redrawn OR recropped) AND decision <> '', outdated,
           redrawn OR recropped, (redrawn OR recropped) AND withdrawn
    FROM compared WHERE redrawn OR recropped OR redescribed OR outdated ORDER BY source_row
"""

# Ids follow the file's order. On disk, parcels within a few kilometres lie together, so that a tile
# or an area reads few pages.
INSERT_NEW = """
    WITH numbered AS MATERIALIZED (
        SELECT nextval('parcels_parcel_id_seq') AS id, parcel_id FROM incoming
        WHERE NOT EXISTS (
            SELECT FROM parcels_parcel AS known
            WHERE known.season_id = %(season)s AND known.parcel_id = incoming.parcel_id
        )
        ORDER BY source_row
    ), parcels AS (
        INSERT INTO parcels_parcel (
            id, season_id, parcel_id, holding_id, geometry, longitude, latitude, altitude_m, area_ha
        )
        SELECT id, %(season)s, parcel_id, holding_id, geometry, longitude, latitude, altitude_m,
               NULLIF(ST_Area(geometry::geography), 0) / 10000
        FROM incoming JOIN numbered USING (parcel_id), ST_GeomFromWKB(outline, 4326) AS geometry
        ORDER BY floor(latitude * 20), floor(longitude * 20), id
        RETURNING id, parcel_id
    ), claims AS (
        INSERT INTO parcels_claim (parcel_id, crop, imported_crop, version, decision)
        SELECT id, crop, crop, 1, '' FROM parcels JOIN incoming USING (parcel_id) ORDER BY id
        RETURNING parcel_id, crop
    )
    INSERT INTO parcels_claimversion (claim_id, number, crop, declared_by, declared_at)
    SELECT parcel_id, 1, crop, %(source)s, now() FROM claims
"""


def store_parcels(actor: Actor, table: ParcelTable) -> Outcome:
    outcome, report = Outcome(list(table.warnings)), Report(table.name)
    frame = table.frame.assign(
        season=_years(actor.organisation, table),
        holding_id=_holding_ids(actor.organisation, table.frame["holding"]),
    )
    for year, rows in frame.groupby("season"):
        season, _ = actor.organisation.seasons.get_or_create(year=year)
        parameters: dict[str, int | str] = {
            "season": season.pk,
            "source": f"{actor.name}, {PurePath(table.name).name}"[:200],
        }
        with bulk.staged("incoming", INCOMING, _incoming(rows, season)), connection.cursor() as sql:
            sql.execute(UPDATE_KNOWN, parameters)
            found = np.array(sql.fetchall(), int).reshape(-1, 6).T
            changed, was_decided, outdated, amended, withdrawn = found[1:].astype(bool)
            if season.locked and amended.any():
                cause = (
                    f"season {season} is locked: claims could be amended until {season.lock_date}, "
                    f"and this file changes the crop or outline of {amended.sum()}"
                )
                raise InputError(table.name, [Problem(cause, int(found[0][amended][0]))])
            sql.execute(INSERT_NEW, parameters)
            outcome.add(season, rows=len(rows), added=sql.rowcount, changed=int(changed.sum()))
        report.warn_rows(found[0], was_decided, AMENDS_DECIDED)
        report.warn_rows(found[0], outdated, KEEPS_AMENDMENT)
        report.warn_rows(found[0], withdrawn, STAYS_WITHDRAWN)
    outcome.warnings += report.warnings
    if outcome.counts["added"] + outcome.counts["changed"] >= ROWS_WORTH_ANALYSING:
        bulk.refresh_statistics(Season, Holding, Parcel, Claim)
    return outcome


def _years(organisation: Organisation, table: ParcelTable) -> pd.Series:
    """An organisation has either one undated season or only dated ones, so ids never clash."""
    years = table.frame["season"]
    undated = organisation.seasons.filter(year=Season.UNDATED).first()
    if years.isna().all() and organisation.seasons.exclude(year=Season.UNDATED).exists():
        raise InputError(table.name, "no season is named; add a column 'season' or give --season")
    if undated and years.notna().all():
        undated.year = undated.last_observed.year if undated.last_observed else years.min()
        undated.save(update_fields=["year"])
    return years.fillna(Season.UNDATED)


def _holding_ids(organisation: Organisation, names: pd.Series) -> pd.Series:
    ids = dict(organisation.holdings.values_list("name", "pk"))
    new = [Holding(organisation=organisation, name=n) for n in names.unique() if n and n not in ids]
    ids |= {holding.name: holding.pk for holding in Holding.objects.bulk_create(new, 10_000)}
    return names.map(ids).astype("Int64")


def _incoming(rows: pd.DataFrame, season: Season) -> bulk.Rows:
    # Not a generator function: the spellings must be queried before COPY takes the connection.
    rows = rows.assign(
        source_row=rows["row"],
        crop=rows["crop"].map(spellings(season, rows["crop"].unique())),
        altitude_m=rows["altitude"],
    )
    batches = (rows.iloc[at : at + bulk.BATCH_ROWS] for at in range(0, len(rows), bulk.BATCH_ROWS))
    return chain.from_iterable(map(_with_wkb, batches))


def _with_wkb(batch: pd.DataFrame) -> bulk.Rows:
    outlines = shapely.to_wkb(batch["geometry"], byte_order=1)
    return bulk.frame_rows(batch.assign(outline=outlines)[list(INCOMING)])
