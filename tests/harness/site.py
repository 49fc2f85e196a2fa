"""An organisation in a running service, reached through its API and its database."""

from contextlib import contextmanager

import environ
import httpx
import psycopg
from celery import Celery

from core.task_names import WORK_THROUGH_JOBS
from monitoring.embedded.postgres import Postgres
from monitoring.embedded.valkey import Valkey
from monitoring.locks import wait_until
from tests.harness.service import TIMEOUT_S


class Site:
    def __init__(self, service, serving, slug="a"):
        self.service, self.serving = service, serving
        self.organisation_id, key = service.shell(
            "from core.actors import Actor; from core.keys import create_key\n"
            f"organisation = Organisation.objects.create(slug='{slug}', name='{slug}')\n"
            "print(organisation.pk, create_key(Actor.operator(organisation), 'admin')[1])"
        ).split()
        headers = {"Authorization": f"Bearer {key}"}
        self.api = httpx.Client(
            base_url=f"{service.url}/api/v1/", headers=headers, trust_env=False, timeout=TIMEOUT_S
        )

    def connect(self, **options):
        given = environ.Env.db_url_config(Postgres(self.service.home).url)
        names = {"NAME": "dbname", "USER": "user", "PASSWORD": "password", "HOST": "host"}
        return psycopg.connect(**{name: given[key] for key, name in names.items()} | options)

    def sql(self, statement, **options):
        with self.connect(autocommit=True, **options) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchone()[0] if cursor.description else None

    @contextmanager
    def holding(self, lock):
        connection = self.connect()
        connection.execute(lock)
        yield
        connection.close()

    def wait_until_held(self):
        waiting = "SELECT count(*) FROM pg_locks WHERE NOT granted"
        assert wait_until(lambda: self.sql(waiting), TIMEOUT_S)

    def upload(self, kind, name, text):
        response = self.api.post("imports/", data={"kind": kind}, files={"file": (name, text)})
        return response.raise_for_status().headers["Location"]

    def start_run(self, **options):
        return self.api.post("runs/", json=options).raise_for_status().headers["Location"]

    def outcome(self, job):
        """Delivers the task again and again meanwhile, which also saves waiting for the sweep."""

        def has_ended():
            with Celery(broker=Valkey(self.service.home).url, set_as_current=False) as app:
                app.send_task(WORK_THROUGH_JOBS, args=[int(self.organisation_id)], queue="heavy")
            return self.api.get(job).json().get("finished_at")

        assert wait_until(has_ended, TIMEOUT_S)
        return self.api.get(job).json()

    def claims(self):
        return self.api.get("claims/").raise_for_status().json()["results"]

    def runs_shown(self):
        return {claim["run"] for claim in self.claims()}
