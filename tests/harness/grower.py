"""A synthetic holding with a frost alarm, a notice, a coffee plot and a station's phone model."""

from dataclasses import replace
from datetime import timedelta

import numpy as np
import pandas as pd
from django.contrib.gis.geos import Point
from django.utils import timezone

from alerts.episodes import Finding, report
from alerts.kinds import Kind, Severity
from alerts.notices import release
from parcels.models import Parcel
from parcelwatch.frost.paper import condensed_model
from sensors.models import Device, FrostModel, Level, Risk, Site
from tests.harness.agency import Agency
from tests.harness.farmland import WRONG


def phone_model(has_humidity=True):
    times = pd.date_range("2024-03-01", periods=600, freq="h", tz="UTC")
    daily = np.sin((times.hour.to_numpy() - 9) * np.pi / 12)
    noise = np.random.default_rng(0).normal(size=(2, len(times)))
    humidity = 70 - 20 * daily + 4 * noise[1] if has_humidity else np.nan
    hours = {"air_temperature": 5 + 6 * daily + noise[0], "relative_humidity": humidity}
    return condensed_model(pd.DataFrame(hours, times))


class Farm(Agency):
    def __init__(self):
        super().__init__("farm")
        self.scored()
        now, own = timezone.now(), {"organisation": self.organisation}
        self.parcel = parcel = Parcel.objects.get(parcel_id=WRONG)
        self.station = Device.objects.create(
            **own, kind="station", name="<b>Hollow</b>", location=Point(11, 48), timezone="UTC"
        )
        FrostModel.objects.create(
            station=self.station, condensed=phone_model(), hours=600, trained_at=now
        )
        Site.objects.create(**own, parcel_id=WRONG, grows_coffee=True)
        cold = {"wording": "frost.live", "facts": {"temperature_c": -0.4}}
        source = {"device": self.station, "distance_m": 1200, "data_at": now, "details": {}}
        lasting = {"since": now, "valid_until": now + timedelta(hours=2)}
        Risk.objects.create(
            **own, **cold, **source, **lasting, parcel=parcel, kind="frost", level=Level.ALARM
        )
        self.frost = Finding(
            Severity.ALERT, name=WRONG, longitude=11, latitude=48, parcel=parcel.pk, **cold
        )
        self.worsen()
        self.notice = release(self.actor, parcel.claim, timezone.localdate() + timedelta(days=14))

    def worsen(self, **changes):
        report(self.organisation.pk, Kind.FROST, {"frost": replace(self.frost, **changes)})
