import signal
import socket

import psutil
import pytest

from monitoring.embedded.valkey import Valkey
from monitoring.locks import wait_until
from monitoring.service import Service
from tests.harness.service import TIMEOUT_S, Installation, all_ended, free_port


@pytest.fixture(scope="module")
def installation(tmp_path_factory):
    return Installation(tmp_path_factory.mktemp("serve") / "home")


def test_each_queue_has_its_worker(running_service):
    ask = (
        "from workers.app import app\n"
        "replies = app.control.inspect(timeout=60, limit=3).active_queues()\n"
        "print(sorted([queue['name'] for queue in queues] for queues in replies.values()))"
    )
    answer = running_service.cli("manage", "shell", "--verbosity=0", "--command", ask)
    assert answer.stdout == "[['default'], ['heavy'], ['urgent']]\n", answer.stderr


def test_a_second_serve_on_the_same_data_is_refused(running_service):
    second = running_service.cli("serve", "--port", free_port())
    assert second.returncode == 1
    assert second.stderr.startswith("Parcelwatch is already running")
    assert running_service.is_healthy()


def test_a_port_in_use_is_explained(installation):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = installation.cli("serve", "--port", port)
    assert result.returncode == 1
    assert result.stderr == f"Port {port} is in use. Choose another with --port.\n"


def test_an_unreachable_database_is_explained_without_its_password(installation, tmp_path):
    url = f"postgis://someone:hunter2@/{tmp_path}/parcels"
    result = installation.cli("manage", "check", env={"DATABASE_URL": url})
    assert result.returncode == 1
    assert result.stderr.startswith("Cannot connect to the database")
    assert "hunter2" not in result.stderr


def test_killed_servers_come_back_and_kill_9_leaves_nothing(installation):
    with installation.serving() as process:
        for name in ("postgres", "valkey"):
            psutil.Process(int((installation.home / "run" / f"{name}.alive").read_text())).kill()
        assert wait_until(lambda: installation.output.count("Starting it again") == 2, TIMEOUT_S)
        assert wait_until(installation.is_healthy, TIMEOUT_S)
        descendants = psutil.Process(process.pid).children(recursive=True)
        process.kill()
        assert all_ended(descendants)


def test_ctrl_c_stops_everything_quietly(installation):
    service = Service(installation.home, embedded=(Valkey(installation.home),))
    with installation.serving() as process:
        assert service.broker_has_workers()
        descendants = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(signal.SIGINT)
        assert process.wait(TIMEOUT_S) == 0
    assert all_ended(descendants)
    assert not service.broker_has_workers()
    assert "Traceback" not in installation.output


def test_a_broker_of_ones_own_that_is_down_is_explained(installation, tmp_path):
    absent = {"REDIS_URL": f"redis+socket://{tmp_path}/absent"}
    result = installation.cli("serve", "--port", installation.port, env=absent)
    assert result.returncode == 1
    assert result.stderr.splitlines()[-1].startswith("Cannot connect to the broker")
    assert "Traceback" not in result.stderr
