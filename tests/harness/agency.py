"""An organisation with its register, and clients to query it."""

from rest_framework.test import APIClient

from core import jobs, pending
from core.actors import Actor, Role
from core.keys import create_key
from core.models import Organisation
from parcels.importing import files
from parcels.models import Import
from tests.harness.farmland import register, signals
from workers.tasks import JOB_HANDLERS, drain_pending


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
        while topics := pending.due_topics():
            for topic in topics:
                drain_pending(topic)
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
