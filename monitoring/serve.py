"""`serve` and `demo`: the web server, the workers and the schedule, under one command."""

import errno
import http.client
import os
import signal
import socket
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NoReturn

from rich.console import Console

from monitoring.errors import ServiceError
from monitoring.home import home_dir, prepare_home, serve_lock
from monitoring.locks import is_held, try_lock, wait_until
from monitoring.service import connected
from monitoring.supervisor import STOP_GRACE_S, Child, Supervisor

WATCH_EVERY_S = 0.25
CHORE_EVERY_S = 30
WEB_START_TIMEOUT_S = 120
# Each thread keeps a database connection, of which PostgreSQL allows 100 by default.
MAX_WEB_PROCESSES = 4
WEB_THREADS = 8
MAX_HEAVY_PROCESSES = 4  # each holds the season that it works on
REACHED_AT = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def serve_until_stopped(host: str, port: int) -> None:
    with _running(host, port) as supervisor:
        _stay_up(supervisor, host, port, [])


def serve_demo(host: str, port: int) -> None:
    os.environ.setdefault("PARCELWATCH_EMAIL_URL", "dummymail://")  # shown in the delivery log
    with _running(host, port) as supervisor:
        from monitoring.demo.coffee_weather import top_up_coffee_stations
        from monitoring.demo.cooperative import describe_plots, is_loading, load_cooperative
        from monitoring.demo.district import demo_is_ready, load_demo
        from monitoring.demo.probes import top_up_probes
        from monitoring.demo.stations import plant_orchards, top_up_stations

        login = load_demo(home_dir()) + load_cooperative(home_dir())
        top_up_stations()
        top_up_coffee_stations()
        if not demo_is_ready() or is_loading():
            with _progress("Importing and scoring the demo's claims (first start only)"):
                while not demo_is_ready() or is_loading():
                    _watch(supervisor)
        plant_orchards()
        describe_plots()
        top_up_probes()

        def top_up() -> None:
            top_up_stations()
            top_up_probes()
            top_up_coffee_stations()

        _stay_up(supervisor, host, port, login, top_up)


@contextmanager
def _running(host: str, port: int) -> Iterator[Supervisor]:
    for stop_signal in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop_signal, _stop_once)
    with _sole_server(home_dir()):
        _require_free(host, port)
        if host not in REACHED_AT:
            allowed = [os.environ.get("PARCELWATCH_ALLOWED_HOSTS"), _bracketed(host)]
            os.environ["PARCELWATCH_ALLOWED_HOSTS"] = ",".join(filter(None, allowed))
        address = f"http://{_bracketed(REACHED_AT.get(host, host))}:{port}"
        os.environ.setdefault("PARCELWATCH_PUBLIC_URL", address)
        print(f"Starting Parcelwatch, with its data in {home_dir()}", file=sys.stderr)
        with connected() as service:
            _resume_pending_work()
            with Supervisor(service, _children(host, port)) as supervisor:
                yield supervisor


def _resume_pending_work() -> None:
    """Without this, what was queued while nothing ran would wait for the first timed sweep."""
    from kombu.exceptions import OperationalError

    from core.jobs import forget_interruptions
    from workers.app import app

    forget_interruptions()
    try:
        app.send_task(app.conf.beat_schedule["sweep"]["task"], retry=False)
    except OperationalError as error:
        raise ServiceError(f"Cannot connect to the broker at REDIS_URL: {error}") from error


def _stop_once(*_: object) -> NoReturn:
    # An impatient second Ctrl-C must not cut the shutdown short.
    for stop_signal in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop_signal, signal.SIG_IGN)
    os.write(sys.stderr.fileno(), b"\nStopping ...\n")
    sys.exit(0)


@contextmanager
def _sole_server(home: Path) -> Iterator[None]:
    prepare_home(home)
    path = serve_lock(home)
    with path.open("a") as lock:
        # The children of a killed `serve` share the lock until they have stopped.
        wait_until(lambda: try_lock(lock) or is_held(path), 2 * STOP_GRACE_S)
        if not try_lock(lock):
            raise ServiceError(
                f"Parcelwatch is already running on the data in {home}. "
                "Stop it first, or set another PARCELWATCH_HOME."
            )
        yield


def _require_free(host: str, port: int) -> None:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise ServiceError(f"Port {port} is in use. Choose another with --port.") from error
        raise ServiceError(f"Cannot listen on {host}, port {port}: {error.strerror}") from error


def _children(host: str, port: int) -> list[Child]:
    web = [
        "gunicorn",
        "monitoring.wsgi",
        f"--bind={_bracketed(host)}:{port}",
        f"--workers={min(os.cpu_count() or 1, MAX_WEB_PROCESSES)}",
        f"--threads={WEB_THREADS}",
        "--worker-class=monitoring.web_worker.FairWorker",
        f"--graceful-timeout={STOP_GRACE_S - 2}",
        "--preload",
        "--no-control-socket",
        "--log-level=warning",
    ]
    celery = ["celery", "--quiet", "--app=workers.app:app"]
    celery_environment = {
        # Django's checks would load every page's code into each worker.
        "CELERY_SKIP_CHECKS": "1",
        "PYTHONWARNINGS": "ignore:You're running the worker with superuser privileges",
    }

    def worker(queue: str, *options: str, processes: int) -> Child:
        arguments = [
            *celery,
            "worker",
            f"--queues={queue}",
            f"--hostname={queue}-{port}@%h",
            f"--concurrency={processes}",
            "--without-mingle",
            "--without-gossip",
            "--without-heartbeat",
            *options,
        ]
        return Child(f"{queue} worker", arguments, celery_environment)

    # The schedule is kept in memory: a file would only be one more thing for a crash to spoil.
    beat = [*celery, "beat", "--scheduler=celery.beat.Scheduler"]
    return [
        Child("web server", web),
        # Loaded ahead, so that the first alarm or amendment does not wait for imports.
        worker("urgent", "--include=alerts.watches.frost", processes=2),
        worker("default", "--include=parcels.scoring.amendments", processes=2),
        # They share the tiles of a run.
        worker("heavy", processes=min(os.cpu_count() or 1, MAX_HEAVY_PROCESSES)),
        Child("courier", ["workers.courier"]),
        Child("schedule", beat, celery_environment),
    ]


def _stay_up(
    supervisor: Supervisor,
    host: str,
    port: int,
    login: list[str],
    chore: Callable[[], None] = lambda: None,
) -> NoReturn:
    from django.db import OperationalError, connections

    connections.close_all()
    host = REACHED_AT.get(host, host)
    deadline = time.monotonic() + WEB_START_TIMEOUT_S
    while (answer := _health(host, port)) != "200":
        if time.monotonic() > deadline:
            raise ServiceError(f"The web server did not come up. /healthz answered: {answer}")
        _watch(supervisor)
    address = f"Parcelwatch is running at http://{_bracketed(host)}:{port}/"
    # One write, so that a script that has seen the address has the login too.
    print("\n".join([address, *login, "Press Ctrl-C to stop."]), flush=True)
    while True:
        for _ in range(round(CHORE_EVERY_S / WATCH_EVERY_S)):
            _watch(supervisor)
        with suppress(OperationalError):  # the database is restarting: the next turn catches up
            chore()
        connections.close_all()


def _watch(supervisor: Supervisor) -> None:
    time.sleep(WATCH_EVERY_S)
    supervisor.restart_the_dead()


def _health(host: str, port: int) -> str:
    try:
        with closing(http.client.HTTPConnection(host, port, timeout=10)) as web:
            web.request("GET", "/healthz?only=web")
            return str(web.getresponse().status)
    except (OSError, http.client.HTTPException) as error:
        return str(error)


@contextmanager
def _progress(message: str) -> Iterator[None]:
    console = Console(stderr=True)
    if not console.is_terminal:
        print(f"{message} ...", file=sys.stderr)
    with console.status(message):
        yield


def _bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host
