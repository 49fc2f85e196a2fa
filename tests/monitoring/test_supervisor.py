import psutil
import pytest

from monitoring import supervisor
from monitoring.errors import ServiceError
from monitoring.home import prepare_home, serve_lock
from monitoring.locks import locked, wait_until
from monitoring.service import Service
from monitoring.supervisor import Child, Supervisor
from tests.harness.service import TIMEOUT_S, all_ended

# Ignores the request to stop, and has a child of its own.
STUBBORN = """
import os, pathlib, signal, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
if not os.fork():
    pathlib.Path("pids", str(os.getpid())).touch()
time.sleep(300)
"""


@pytest.fixture
def service(tmp_path, monkeypatch):
    monkeypatch.setattr(supervisor, "STOP_GRACE_S", 0.2)
    prepare_home(tmp_path)
    (tmp_path / "run" / "stubborn.py").write_text(STUBBORN)
    (tmp_path / "run" / "pids").mkdir()
    with locked(serve_lock(tmp_path)):
        yield Service(tmp_path, embedded=())


def started(service):
    return [int(file.name) for file in (service.home / "run" / "pids").iterdir()]


def family(service):
    """The grandchild, the child and its tether."""
    assert wait_until(lambda: started(service), TIMEOUT_S)
    grandchild = psutil.Process(started(service)[0])
    return [grandchild, *grandchild.parents()[:2]]


def test_a_child_that_will_not_stop_is_killed_with_its_children(service):
    with Supervisor(service, [Child("stubborn", ["stubborn"])]):
        processes = family(service)
    assert all_ended(processes)


@pytest.mark.parametrize("victim", [1, 2], ids=["child", "tether"])
def test_a_killed_child_is_replaced_and_leaves_nothing(service, victim):
    with Supervisor(service, [Child("stubborn", ["stubborn"])]) as running:
        processes = family(service)
        processes[victim].kill()
        assert wait_until(
            lambda: running.restart_the_dead() or len(started(service)) == 2, TIMEOUT_S
        )
        assert all_ended(processes)


def test_a_child_that_keeps_dying_fails_visibly(service):
    with (
        Supervisor(service, [Child("worker", ["no_such_module"])]) as running,
        pytest.raises(ServiceError, match=r"worker keeps stopping \(exit status 1\)"),
    ):
        wait_until(running.restart_the_dead, TIMEOUT_S)
