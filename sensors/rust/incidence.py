"""An organisation's own model of incidence: its training, and its forecast for a parcel."""

from datetime import UTC, date, datetime, time, timedelta
from typing import Any

import pandas as pd
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from core import bulk
from parcels.models import Parcel
from parcelwatch.rust.infection import daily_infection
from parcelwatch.rust.learning import Learnt, learn, predict, visit_features
from parcelwatch.rust.learning_features import KEYS, WINDOWS
from sensors.coverage import link_stations
from sensors.models import Device, IncidenceModel, ScoutingRecord
from sensors.rust.weather import station_hours

HORIZONS_DAYS = 14, 21, 28
LOOK_BACK = timedelta(max(days for _column, days in WINDOWS.values()) + 2)


def train_organisations(organisation_ids: list[int]) -> None:
    for organisation in organisation_ids:
        records = ScoutingRecord.objects.filter(organisation=organisation)
        if not records.exists():
            IncidenceModel.objects.filter(organisation=organisation).delete()
            continue
        learnt = learn(_visits(organisation, records))
        IncidenceModel.objects.update_or_create(
            organisation_id=organisation,
            defaults={"learnt": learnt.to_json(), "trained_at": timezone.now()},
        )


def outlook(parcel: Parcel, records: QuerySet[ScoutingRecord]) -> dict[str, Any]:
    """From the last day on which the parcel has one of `records`, whose counts are averaged."""
    organisation = parcel.season.organisation_id
    stored = IncidenceModel.objects.filter(organisation=organisation).first()
    learnt = Learnt.from_json(stored.learnt) if stored else None
    comparison = learnt.comparison if learnt else None
    is_active = bool(comparison and comparison["active"])
    why_not = _("No model has been trained yet.")
    if comparison:
        why_not = comparison["why_not"] and _(comparison["why_not"])
    answer: dict[str, Any] = {
        "last": None,
        "forecast": [],
        "outdated": False,
        "method": "model" if is_active else "persistence",
        "why_not": why_not,
        "comparison": comparison and comparison | {"why_not": why_not},
        "trained_at": stored and stored.trained_at,
    }
    own = records.filter(parcel__parcel_id=parcel.parcel_id)
    day = own.order_by("date").values_list("date", flat=True).last()
    if day is None:
        return answer
    latest = own.filter(date=day)
    last = pd.Series(latest.values_list("incidence", flat=True)).mean()
    values = [last] * len(HORIZONS_DAYS)
    if learnt and is_active:
        visits = _visits(organisation, latest)
        values = [predict(learnt, visits, days).mean() for days in HORIZONS_DAYS]
    return answer | {
        "last": {"date": day, "incidence": round(last, 2)},
        "forecast": [
            {"days": days, "date": day + timedelta(days), "incidence": round(value, 2)}
            for days, value in zip(HORIZONS_DAYS, values, strict=True)
        ],
        "outdated": day + timedelta(max(HORIZONS_DAYS)) < timezone.now().date(),
    }


def _visits(organisation_id: int, records: QuerySet[ScoutingRecord]) -> pd.DataFrame:
    """Each record with its site's values, and its station's weather before that day."""
    parcels = Parcel.objects.filter(pk__in=records.values("parcel"))
    links = {
        link.parcel: link
        for link in link_stations(
            organisation_id, parcels, lambda station: station.last_reading_at is not None
        )
    }
    stored = bulk.read_rows(records.values_list("parcel", "date", "incidence"))
    # A record that arrived between the two queries has asked for another training.
    rows = [(links[parcel], day, incidence) for parcel, day, incidence in stored if parcel in links]
    days: dict[Device, set[date]] = {}
    for link, day, _incidence in rows:
        if link.station:
            days.setdefault(link.station, set()).add(day)
    weather = {station: _weather(station, wanted) for station, wanted in days.items()}
    keys = pd.DataFrame([(link.name, *seen) for link, *seen in rows], columns=KEYS)
    sites = pd.DataFrame([link.site.rust_values if link.site else {} for link, *_seen in rows])
    before = pd.DataFrame(
        [weather[link.station][day] if link.station else {} for link, day, _incidence in rows]
    )
    return pd.concat([keys, sites.add_prefix("site_"), before], axis=1)


def _weather(station: Device, days: set[date]) -> dict[date, dict[str, float]]:
    start = datetime.combine(min(days) - LOOK_BACK, time.min, UTC)
    end = datetime.combine(max(days), time.max, UTC)
    daily = daily_infection(station_hours(station, start, end), station.timezone)
    return {day: visit_features(daily, day) for day in days}
