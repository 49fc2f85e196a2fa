"""Starts what each measurement needs. Modules with models can be imported only after that."""

from pathlib import Path

from benchmarks.live import installation, live_service, run
from monitoring.service import connected


def measure_service(
    count: int, home: Path | None = None, *, requests: str | None = None, amendments: bool = False
) -> dict[str, float]:
    """Gives the seconds of each stage of the build. `requests` is a pattern for their names."""
    with live_service(home) as service:
        from benchmarks.country import stages, weather
        from benchmarks.country.amendments import time_amendments
        from benchmarks.country.clients import Api, time_requests
        from benchmarks.country.questions import all_questions
        from parcels.models import Parcel

        seconds = {} if Parcel.objects.exists() else stages.build(service, count)
        stages.wait_for_jobs()
        if not weather.is_fresh():
            stages.rate_frost({})
        stages.wait_for_follow_ups()
        key = run(service, "key", "create", "--org", stages.ORGANISATION, "--role", "inspector")
        api = Api(service.port, key)
        if requests is not None:
            time_requests(api, all_questions(api), requests)
        if amendments:
            time_amendments(api)
        return seconds


def compare_workers(count: int, home: Path | None) -> None:
    with installation(home) as service, connected():
        from benchmarks.country import stages
        from benchmarks.country.workers import time_runs
        from parcels.models import Parcel

        if not Parcel.objects.exists():
            stages.import_register(service, count, {})
        time_runs(service)
