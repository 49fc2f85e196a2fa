"""Times events on their way to a webhook, through the real service. The data is synthetic."""

import time
from collections.abc import Callable
from itertools import count

import httpx

from benchmarks.live import live_service, run, spread, wait_for
from benchmarks.synthetic_register import synthetic_claims, write_files
from tests.harness.receiver import Receiver

SCORED_PARCELS = 100_000
QUIET_EVENTS, BURST_EVENTS, DEAD_RECEIVERS = 50, 10_000, 20
PAUSE_S = 0.13


def main() -> None:
    with live_service() as service, Receiver() as receiver, Receiver(hang=True) as dead:
        from alerts.episodes import Finding, report
        from alerts.kinds import Kind, Severity
        from core.models import Organisation
        from parcels.models import Run

        parcels, signals = write_files(synthetic_claims(SCORED_PARCELS), service.home.parent)
        run(service, "import", "parcels", parcels, "--org", "bench")
        key, organisation = (
            run(service, "key", "create", "--org", "bench"),
            Organisation.objects.get(),
        )
        facts, subjects = {"crop": "wheat", "suggested_crop": "maize"}, map(str, count())
        finding = Finding(Severity.ALERT, "claim.doubtful", "synthetic", 11, 48, facts=facts)

        def subscribe(url: str) -> None:
            httpx.post(
                f"{service.url}/api/v1/subscriptions/",
                json={"channel": "webhook", "address": url, "kinds": [Kind.FROST]},
                headers={"Authorization": f"Bearer {key}"},
                trust_env=False,
            ).raise_for_status()

        def delays(more: Callable[[int], bool]) -> str:
            receiver.requests.clear()
            raised_at = {}
            while more(len(raised_at)):
                start = time.time()
                [event] = report(organisation.pk, Kind.FROST, {next(subjects): finding})
                raised_at[str(event.uuid)] = start
                time.sleep(PAUSE_S)
            arrivals = receiver.wait_for(len(raised_at), 60)
            took = [each.arrived_at - raised_at[each.headers["webhook-id"]] for each in arrivals]
            return f"{len(took)} events, {spread(took)}"

        subscribe(receiver.url)
        print("At rest:", delays(lambda done: done < QUIET_EVENTS))

        run(service, "import", "signals", signals, "--org", "bench")
        wait_for(Run.objects.filter(state="running").exists)
        print("During a scoring run:", delays(lambda _: Run.objects.unfinished().exists()))

        receiver.requests.clear()
        start = time.time()
        report(organisation.pk, Kind.FROST, {next(subjects): finding for _ in range(BURST_EVENTS)})
        took_s = receiver.wait_for(BURST_EVENTS, 600)[-1].arrived_at - start
        print(f"{BURST_EVENTS:,} events at once: {BURST_EVENTS / took_s:.0f} deliveries a second")

        for number in range(DEAD_RECEIVERS):
            subscribe(f"{dead.url}/{number}")
        print(f"Beside {DEAD_RECEIVERS} that hang:", delays(lambda done: done < QUIET_EVENTS))


if __name__ == "__main__":
    main()
