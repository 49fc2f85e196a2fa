"""A small synthetic register with two crops and one wrong claim, and clients to query it."""

from datetime import date, timedelta

import geopandas as gpd
import numpy as np
import pandas as pd
from rest_framework.test import APIClient
from shapely import box

from core import jobs
from core.actors import Actor, Role
from core.keys import create_key
from core.models import Organisation
from parcels.importing import files
from parcels.models import Import
from workers.tasks import JOB_HANDLERS

PARCELS = 80
WRONG = "007"  # grows maize, claims wheat
UNSEEN = "079"  # has no signals
DATES = [date(2024, 3, 1) + timedelta(days=15 * step) for step in range(14)]


def register(season=2024, west=11.0):
    numbers = np.arange(PARCELS)
    x, y = west + numbers % 10 * 0.003, 48 + numbers // 10 * 0.002
    frame = gpd.GeoDataFrame(
        {
            "parcel_id": [f"{number:03}" for number in numbers],
            "crop": np.where(numbers % 2, "maize", "wheat"),
            "season": season,
            "holding": np.where(numbers < 10, "North", "South"),
        },
        geometry=box(x, y, x + 0.002, y + 0.001),
        crs=4326,
    )
    frame.loc[frame.parcel_id == WRONG, "crop"] = "wheat"
    return frame


def signals():
    rng = np.random.default_rng(3)
    steps = np.arange(len(DATES))
    rows = []
    for number in range(PARCELS - 1):
        curve = 0.2 + 0.6 * np.exp(-(((steps - (9 if number % 2 else 4)) / 2.5) ** 2))
        values = (curve + rng.normal(0, 0.03, len(steps))).round(4)
        rows += [(f"{number:03}", day, value) for day, value in zip(DATES, values, strict=True)]
    return pd.DataFrame(rows, columns=["parcel_id", "date", "ndvi"])


class Agency:
    """An organisation, driven as the command line and a worker would."""

    def __init__(self, slug):
        self.organisation = Organisation.objects.create(slug=slug, name=slug)
        self.actor = Actor.operator(self.organisation)

    def load(self, kind, table, **options):
        record = Import(organisation=self.organisation, kind=kind, file_name=kind)
        files.store(self.actor, record, files.read(kind, table, kind, options))
        return record

    def work(self):
        jobs.work_through(self.organisation.pk, JOB_HANDLERS)

    def scored(self, parcels=None):
        self.load("parcels", register() if parcels is None else parcels)
        self.load("signals", signals())
        self.work()
        return self

    def client(self, role=Role.INSPECTOR, holding=None, **options):
        holding = holding and self.organisation.holdings.get(name=holding)
        _, secret = create_key(self.actor, role, holding=holding, **options)
        return APIClient(headers={"Authorization": f"Bearer {secret}"})

    def claim(self, parcel_id):
        return rows(self.client(), f"/api/v1/claims/?parcel_id={parcel_id}")[0]


def rows(client, url):
    """Every row of a list, through all its pages."""
    found = []
    while url:
        response = client.get(url)
        assert response.status_code == 200, response.content
        found += response.json()["results"]
        url = response.json()["next"]
    return found
