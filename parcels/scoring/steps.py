"""The three steps that every tile of a run goes through. Any worker may take any tile."""

import hashlib
import json
from dataclasses import replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from django.db import transaction

from core import bulk, jobs
from parcels.models import Claim, Run, RunTile, Signal, Step, StoredNorms
from parcels.packing import OBSERVATION, pack_markers, pack_series, unpack_series
from parcels.scoring import tables
from parcels.scoring.assessments import store_assessments
from parcelwatch.claims.assess import usable_observations
from parcelwatch.claims.findings import assess_tile
from parcelwatch.claims.grid import distinct_days
from parcelwatch.claims.markers import find_markers
from parcelwatch.claims.norms import Norms
from parcelwatch.claims.places import Places
from parcelwatch.claims.season import SeasonClaims
from parcelwatch.claims.settings import Settings
from parcelwatch.claims.similarity import Similarity, score_similarity
from parcelwatch.claims.tiles import Rows, Surroundings, Tile


class TileWorker:
    """One process's part in a run. It holds the packed season while it lasts."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._settings = Settings(**run.settings or {})

    def work(self, step: Step, *, to_the_end: bool = False) -> None:
        """Take tiles through `step` while any is free.

        A tile is locked until its result commits, so that of a killed worker is free at once.
        `to_the_end` also waits for the tiles that others hold, and does those that they drop.
        """
        perform = {Step.READ: self._read, Step.COMPARE: self._compare, Step.JUDGE: self._judge}
        tiles = self._run.tiles.order_by("pk")
        due = tiles.filter(step=step)
        for skip_locked in (True, False) if to_the_end else (True,):
            free = due.select_for_update(skip_locked=skip_locked, no_key=True)
            while True:
                with transaction.atomic():
                    tile = free.only("run", "claim_ids").first()
                    if tile is None:
                        break
                    tiles.filter(pk=tile.pk).update(step=step + 1, **perform[step](tile))
                jobs.note_headway(self._run)
                jobs.report_progress(self._run, step.label, 1 - due.count() / tiles.count())

    def _read(self, tile: RunTile) -> dict[str, object]:
        """Freeze the inputs, filter clouds and find markers. None of that needs other tiles."""
        wanted = Claim.objects.filter(pk__in=bulk.one_of(tile.claim_ids), withdrawn=False)
        table = tables.read_claims(
            self._run.season,
            wanted.annotate(ndvi=tables.signal(Signal.NDVI), std=tables.signal(Signal.NDVI_STD)),
            observations="ndvi__observations",
            spread="std__observations",
        )
        spread = unpack_series(table["spread"].to_pylist())
        given = replace(tables.season_claims(table), spread=spread)
        claims, outliers = usable_observations(given, self._settings, self._run.until)
        table = table.drop_columns(["observations", "spread"])
        for name, packs in (
            ("observations", pack_series(claims.series)),
            ("outliers", pack_series(outliers)),
            ("markers", pack_markers(find_markers(claims))),
        ):
            table = table.append_column(name, pa.array(packs, tables.PACKED))
        return {
            "claim_ids": table["claim_id"].to_pylist(),
            "claims": tables.pack_table(table),
            "inputs": _describe(given),
            "days": distinct_days(claims.series).tolist(),
        }

    def _compare(self, tile: RunTile) -> dict[str, object]:
        rows = self._surroundings.with_halo(self._rows(tile.claim_ids))
        table, near = self._cut(tile, rows)
        similarity = score_similarity(near.claims, self._settings, rows=near.own)
        return {
            "with_halo": table["claim_id"].to_numpy().tobytes(),
            "similarity": tables.pack_arrays(similarity),
        }

    def _judge(self, tile: RunTile) -> dict[str, object]:
        table, near = self._cut(tile, self._rows(tile.halo_ids()))
        similarity = tables.unpack_arrays(tile.similarity, Similarity)
        found = assess_tile(near, near.own, similarity, self._norms, self._settings)
        store_assessments(self._run.pk, table.take(near.own), found)
        return {"verdict_counts": found.table["verdict"].value_counts().to_dict()}

    def _cut(self, tile: RunTile, rows: Rows) -> tuple[pa.Table, Tile]:
        table = self._season.take(rows)
        own = rows.searchsorted(self._rows(tile.claim_ids))
        return table, Tile(tables.season_claims(table), own)

    def _rows(self, claim_ids: list[int]) -> Rows:
        ascending, rows = self._rows_by_id
        return rows[ascending.searchsorted(claim_ids)]

    @cached_property
    def _season(self) -> pa.Table:
        stored = bulk.read_rows(self._run.tiles.values_list("claims"), batch_rows=1)
        parts = [tables.unpack_table(packed) for (packed,) in stored]
        return pa.concat_tables(parts).sort_by("parcel_id").combine_chunks()

    @cached_property
    def _rows_by_id(self) -> tuple[Rows, Rows]:
        ids = self._season["claim_id"].to_numpy()
        rows = np.argsort(ids)
        return ids[rows], rows

    @cached_property
    def _surroundings(self) -> Surroundings:
        season = self._season
        place = (season[name].to_numpy() for name in ("longitude", "latitude", "altitude_m"))
        dates = pc.binary_length(season["observations"]).to_numpy() // OBSERVATION.itemsize
        return Surroundings(Places.at(*place), season["crop"].to_numpy(), dates, self._settings)

    @cached_property
    def _norms(self) -> Norms:
        return load_norms(self._run.pk)


def load_norms(run_id: int) -> Norms:
    return tables.unpack_arrays(StoredNorms.objects.get(run=run_id).arrays, Norms)


def help_with_run(run_id: int, step: int) -> None:
    run = Run.objects.unfinished().select_related("season").filter(pk=run_id).first()
    if run:
        TileWorker(run).work(Step(step))


def _describe(claims: SeasonClaims) -> dict[str, int | str]:
    series = claims.series
    digest = hashlib.sha256(json.dumps([list(claims.parcel_ids), list(claims.crops)]).encode())
    for array in (claims.longitude, claims.latitude, claims.altitude_m, *vars(series).values()):
        digest.update(array.data)
    decisions = np.asarray(claims.decisions, np.int8)
    digest.update(decisions.data)
    return {
        "claims": len(claims),
        "observations": len(series.days),
        "decisions": int(np.count_nonzero(decisions)),
        "sha256": digest.hexdigest(),
    }
