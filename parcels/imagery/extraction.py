"""Performs an extraction: each day that is new to a season is measured and committed alone."""

from collections import Counter
from dataclasses import asdict
from datetime import date
from functools import cached_property
from typing import Any

import numpy as np
import shapely
from django.contrib.gis.db.models import Extent
from django.contrib.gis.db.models.functions import AsWKB
from django.db import connection, transaction
from django.db.models import Max, Q
from numpy.typing import NDArray

from core import bulk, jobs
from core.actors import Actor
from core.models import Organisation
from parcels.importing.signals import erase_day, note_observed, store_series
from parcels.models import ClaimVersion, Extraction, Imagery, Parcel, Season, Signal
from parcels.runs import rescore
from parcelwatch.claims.series import NDVI_SCALE, Series
from parcelwatch.errors import InputError, Problem
from parcelwatch.imagery.altitude import altitudes_m
from parcelwatch.imagery.extraction import Extractor, Observations
from parcelwatch.imagery.scenes import Scene, by_day
from parcelwatch.imagery.sources import find_scenes
from parcelwatch.seasons import LONGEST_SEASON, NEW_YEAR, parse_season_start, twelve_months

MAX_FINDINGS = 1_000
MAX_PIXELS = np.iinfo(np.int16).max


def perform_extraction(extraction_id: int) -> None:
    """A source or a day that cannot be read fails the job, but only after the rest is done."""
    job = Extraction.objects.select_related("organisation__imagery").get(pk=extraction_id)
    counts: Counter[str] = Counter(days=0, added=0, changed=0)
    problems: list[Problem] = []
    for season in job.organisation.seasons.all():
        _SeasonExtraction(job, season, counts, problems).perform()
    problems = list(dict.fromkeys(problems))
    errors = [problem.cause for problem in problems if problem.severity == "error"]
    with transaction.atomic():
        job.counts, job.report = dict(counts), [asdict(each) for each in problems[:MAX_FINDINGS]]
        job.save(update_fields=["counts", "report"])
        jobs.finish(job, errors[0] if errors else "")
        idle = Extraction.objects.filter(requested_by="schedule", counts__days=0)
        idle.filter(organisation=job.organisation, pk__lt=job.pk).delete()


class _SeasonExtraction:
    def __init__(
        self, job: Extraction, season: Season, counts: Counter[str], problems: list[Problem]
    ) -> None:
        self._job, self._season, self._counts, self._problems = job, season, counts, problems
        self._imagery: Imagery = job.organisation.imagery
        self._actor = Actor.operator(job.organisation, job.requested_by)
        self._outline_versions = ClaimVersion.objects.filter(
            Q(number=1) | Q(former_geometry__isnull=False), claim__parcel__season=season
        )
        # Read before the outlines: one that is redrawn in between is then measured again.
        self._through = self._outline_versions.aggregate(last=Max("pk"))["last"]

    def perform(self) -> None:
        if self._through is None:
            return
        jobs.report_progress(self._job, "Looking for scenes")
        if self._imagery.dem:
            self._attempt(self._fill_altitudes)
        found: list[Scene] = []
        for address, options in self._imagery.sources.items():
            found += self._attempt(self._search, address, options) or []
        done = {
            day: set(scenes)
            for day, scenes in self._season.imagery_days.filter(
                outlines_through=self._through
            ).values_list("day", "scenes")
        }
        pending = {
            day: scenes
            for day, scenes in by_day({scene.id: scene for scene in found}.values()).items()
            if not {scene.id for scene in scenes} <= done.get(day, set())
        }
        for position, (day, scenes) in enumerate(pending.items()):
            jobs.report_progress(self._job, f"Measuring {day}", position / len(pending))
            self._attempt(self._measure, day, scenes)
        if pending:
            bulk.refresh_statistics(Signal)

    def _attempt(self, step: Any, *arguments: Any) -> Any:
        try:
            return step(*arguments)
        except InputError as error:
            self._problems.append(Problem(str(error)))

    def _warn(self, text: str) -> None:
        self._problems.append(Problem(text, severity="warning"))

    def _search(self, address: str, options: dict[str, Any]) -> list[Scene]:
        start, end = self._window()
        options = options | {"day": options.get("day") and date.fromisoformat(options["day"])}
        bounds = self._season.parcels.aggregate(box=Extent("geometry"))["box"]
        found = find_scenes(
            address, bounds=bounds, start=start, end=end, warn=self._warn, **options
        )
        days = [scene.day for scene in found]
        if start is None and days and max(days) - min(days) > LONGEST_SEASON:
            raise InputError(
                "scenes",
                f"they run from {min(days)} to {max(days)}, and the claims name no season; "
                "import the parcels again with --season",
            )
        if not found:
            span = f" from {start} to {end}" if start else ""
            self._warn(f"a source has no scene of the parcels of season {self._season}{span}")
        return found

    def _window(self) -> tuple[date, date] | tuple[None, None]:
        season, start = self._season, self._job.organisation.season_start
        if season.year == Season.UNDATED:
            return None, None
        window = twelve_months(season.year, parse_season_start(start) if start else NEW_YEAR)
        return window.start, window.end

    @cached_property
    def _parcels(self) -> tuple[NDArray[np.int64], NDArray[np.object_]]:
        return _outlines(self._season.parcels.all())

    @cached_property
    def _extractor(self) -> Extractor:
        classes = self._imagery.keep_classes
        method: dict[str, Any] = {"keep_classes": tuple(classes)} if classes else {}
        return Extractor(self._parcels[1], buffer_m=self._imagery.buffer_m, **method)

    def _measure(self, day: date, scenes: list[Scene]) -> None:
        found = self._extractor.observe(scenes, warn=self._warn)
        with transaction.atomic():
            Organisation.objects.select_for_update(no_key=True).get(pk=self._job.organisation_id)
            record, _ = self._season.imagery_days.get_or_create(
                day=day, defaults={"scenes": {}, "outlines_through": self._through}
            )
            # What an earlier outline or method measured must not stay where this one sees nothing.
            stale = self._outline_versions.filter(pk__gt=record.outlines_through)
            erase_day(list(stale.values_list("claim", flat=True).distinct()), day)
            record.scenes |= {scene.id: scene.to_json() for scene in scenes}
            record.outlines_through = self._through
            record.save()
            self._store(day, found)
            self._counts["days"] += 1
            jobs.note_headway(self._job)
            rescore(self._actor, self._season)

    def _store(self, day: date, found: Observations) -> None:
        pks, count = self._parcels[0], len(found.rows)
        for rows, too_small in (found.too_small, True), (found.rows, False):
            named = Parcel.objects.filter(pk__in=bulk.one_of(pks[rows].tolist()))
            named.exclude(too_small=too_small).update(too_small=too_small)
        if not count:
            return
        measures: dict[str, NDArray] = {
            Signal.PIXELS: np.minimum(found.pixels, MAX_PIXELS) / NDVI_SCALE,
            Signal.NDVI_STD: found.ndvi_std,
            Signal.NDVI: found.ndvi,
        }
        dates = np.full(count, day, "datetime64[D]")
        for kind, values in measures.items():
            series = Series.from_observations(np.arange(count), dates, values, parcel_count=count)
            added, changed = store_series(pks[found.rows], series, kind)
        self._counts.update(added=added, changed=changed)
        self._season.refresh_from_db()
        note_observed(self._season, series)

    def _fill_altitudes(self) -> None:
        pks, outlines = _outlines(self._season.parcels.filter(altitude_m=None))
        altitudes = altitudes_m(outlines, self._imagery.dem) if len(pks) else np.empty(0)
        known = ~np.isnan(altitudes)
        if not known.any():
            return
        rows = zip(pks[known].tolist(), altitudes[known].tolist(), strict=True)
        with (
            transaction.atomic(),
            bulk.staged("incoming", {"id": "int8", "altitude_m": "float8"}, rows),
            connection.cursor() as cursor,
        ):
            cursor.execute(
                "UPDATE parcels_parcel AS parcel SET altitude_m = incoming.altitude_m "
                "FROM incoming WHERE parcel.id = incoming.id AND parcel.altitude_m IS NULL"
            )
            rescore(self._actor, self._season)


def _outlines(parcels: Any) -> tuple[NDArray[np.int64], NDArray[np.object_]]:
    rows = list(bulk.read_rows(parcels.order_by("pk").values_list("pk", AsWKB("geometry"))))
    outlines = shapely.from_wkb(np.array([outline for _, outline in rows], object))
    return np.array([pk for pk, _ in rows], np.int64), outlines
