import psycopg
import pytest
from django.db import OperationalError, connection

from core import jobs
from core.locks import Space
from core.models import Job, Organisation


@pytest.fixture
def organisation(db):
    return Organisation.objects.create(slug="agency", name="Agency")


def queued(organisation, **fields):
    return Job.objects.create(organisation=organisation, **fields)


def work(organisation, handler=lambda pk: jobs.finish(Job.objects.get(pk=pk))):
    jobs.work_through(organisation.pk, {"core.job": handler})
    return list(Job.objects.order_by("pk").values_list("state", flat=True))


def test_a_failing_job_does_not_hold_up_the_next_or_show_its_internals(organisation):
    failing, _ = queued(organisation), queued(organisation)

    def handler(pk):
        if pk == failing.pk:
            raise RuntimeError("secret path")
        jobs.finish(Job.objects.get(pk=pk))

    assert work(organisation, handler) == ["failed", "done"]
    assert "secret" not in Job.objects.get(pk=failing.pk).error


def test_a_job_whose_worker_died_is_resumed_but_not_for_ever(organisation):
    queued(organisation, state="running", attempts=1)
    queued(organisation, state="running", attempts=jobs.MAX_ATTEMPTS)
    assert jobs.abandoned_organisations() == [organisation.pk]
    assert work(organisation) == ["done", "failed"]
    assert jobs.abandoned_organisations() == []


def test_restarting_the_service_does_not_use_up_attempts(organisation):
    queued(organisation, state="running", attempts=jobs.MAX_ATTEMPTS)
    jobs.forget_interruptions()
    assert work(organisation) == ["done"]


def test_a_lost_database_leaves_the_job_for_later(organisation):
    def handler(pk):
        raise OperationalError

    queued(organisation)
    with pytest.raises(OperationalError):
        work(organisation, handler)
    assert work(organisation) == ["done"]


def test_a_second_worker_leaves_a_busy_organisation_alone(organisation):
    queued(organisation)
    with psycopg.connect(**connection.get_connection_params()) as first_worker:
        lock = [int(Space.JOBS), organisation.pk]
        first_worker.execute("SELECT pg_advisory_lock(%s, %s::integer)", lock)
        assert jobs.abandoned_organisations() == []
        assert work(organisation) == ["queued"]
        first_worker.execute("SELECT pg_advisory_unlock_all()")
    assert work(organisation) == ["done"]
