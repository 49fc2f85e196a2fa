"""Real processes are killed while alerts are on their way."""

import json
import time

import pytest

from monitoring.locks import wait_until
from tests.harness.farmland import WRONG, register, signals
from tests.harness.receiver import LOOPBACK, Receiver
from tests.harness.service import TIMEOUT_S, Installation, kill

EVENTS = 200
SUBSCRIBE = """
from alerts.channels import webhook
from core.actors import Actor
from core.keys import create_key

organisation = Organisation.objects.get()
key, _ = create_key(Actor.operator(organisation), "admin")
owner = dict(organisation=organisation, api_key=key)
for url in {urls}:
    address, secrets = webhook.prepare(url, dict())
    contact = Contact.objects.create(channel="webhook", address=address, secrets=secrets, **owner)
    Subscription.objects.create(**owner).steps.create(position=0, contact=contact)
"""
RAISE = """
import json
from alerts.episodes import Finding, report

facts = dict(crop="wheat", suggested_crop="maize")
found = Finding(2, "claim.doubtful", "007", 11, 48, facts=facts)
events = report(Organisation.objects.get().pk, "frost", dict.fromkeys({subjects}, found))
print(json.dumps([str(event.uuid) for event in events]))
"""


class SlowReceiver(Receiver):
    """Counts an event only once it has answered, as one that must store it first."""

    def __init__(self):
        super().__init__()
        self.taken = {}

    def answer(self, request):
        server = self._server
        time.sleep(0.05)
        if server is None or server is not self._server:
            raise ConnectionAbortedError
        self.taken[request.headers["webhook-id"]] = request.json()["data"]
        return super().answer(request)


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    folder = tmp_path_factory.mktemp("faults")
    service = Installation(folder / "home", settings={"PARCELWATCH_ALLOWED_NETWORKS": LOOPBACK[0]})
    register().to_file(folder / "parcels.gpkg")
    with service.serving() as serving, SlowReceiver() as receiver, Receiver(hang=True) as dead:
        assert not service.cli(
            "import", "parcels", folder / "parcels.gpkg", "--org", "a"
        ).returncode
        service.shell(SUBSCRIBE.format(urls=[dead.url, receiver.url]))
        yield service, serving, receiver, dead


def test_no_event_is_lost_with_the_courier_the_broker_or_the_receiver(live):
    service, serving, receiver, dead = live
    receiver.hang = True
    raised = json.loads(service.shell(RAISE.format(subjects=list(map(str, range(EVENTS))))))
    receiver.wait_for(8)
    kill(serving, "workers.courier")
    kill(serving, "valkey-server")
    receiver.stop()
    receiver.hang = False
    receiver.start()
    assert wait_until(lambda: len(receiver.taken) > EVENTS // 4, TIMEOUT_S)
    receiver.stop()
    time.sleep(0.2)
    receiver.start()
    assert wait_until(lambda: receiver.taken.keys() == set(raised), TIMEOUT_S)
    # All of them came while the other receiver had not answered one.
    assert 0 < len({request.headers["webhook-id"] for request in dead.requests}) < EVENTS


def test_a_flag_is_announced_though_its_worker_and_the_broker_die(live, tmp_path):
    service, serving, receiver, _ = live
    signals().to_csv(tmp_path / "signals.csv")
    assert not service.cli("import", "signals", tmp_path / "signals.csv", "--org", "a").returncode
    kill(serving, "--queues=default")
    kill(serving, "valkey-server")

    def flagged():
        alerts = [event["alert"] for event in list(receiver.taken.values())]
        return [alert["name"] for alert in alerts if alert["kind"] == "claim"]

    assert wait_until(flagged, TIMEOUT_S)
    assert flagged() == [WRONG]
