import os
import signal
import stat
import subprocess
import sys

import environ
import psutil
import psycopg
import pytest

from monitoring.embedded import programs
from monitoring.embedded.postgres import Postgres
from monitoring.embedded.valkey import Valkey
from monitoring.errors import ServiceError
from monitoring.home import prepare_home
from monitoring.locks import wait_until
from tests.harness.service import TIMEOUT_S

USE_BOTH_AND_WAIT = """
import sys, pathlib
from monitoring.embedded.postgres import Postgres
from monitoring.embedded.valkey import Valkey
home = pathlib.Path(sys.argv[1])
with Postgres(home).in_use(), Valkey(home).in_use():
    print("ready", flush=True)
    sys.stdin.read()
"""


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """Far longer than a socket's path may be, and inside a folder that only we can enter."""
    folder = tmp_path_factory.mktemp("embedded") / ("a long name, é " * 10).strip()
    prepare_home(folder)
    return folder


def query(server, sql, **overrides):
    url = environ.Env.db_url_config(server.url)
    address = {key: url[key.upper()] for key in ("host", "user", "password")} | url["OPTIONS"]
    with psycopg.connect(dbname=url["NAME"], **address | overrides) as connection:
        cursor = connection.execute(sql)
        return cursor.fetchall() if cursor.description else None


def start_user(home):
    return subprocess.Popen(
        [sys.executable, "-c", USE_BOTH_AND_WAIT, home],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )


def pid_of(server):
    return int((server.home / "run" / f"{server.name}.alive").read_text())


def test_simultaneous_commands_share_servers_and_the_last_stops_them(home):
    users = [start_user(home) for _ in range(3)]
    assert [user.stdout.readline() for user in users] == ["ready\n"] * 3
    for user in users:
        assert Postgres(home).answers()
        assert Valkey(home).answers()
        user.communicate()
        assert user.returncode == 0
    assert not Postgres(home).is_running()
    assert not Valkey(home).is_running()


def test_servers_stop_when_their_last_user_is_killed(home):
    with start_user(home) as user:
        assert user.stdout.readline() == "ready\n"
        user.kill()
    assert wait_until(
        lambda: not (Postgres(home).is_running() or Valkey(home).is_running()), TIMEOUT_S
    )
    with Valkey(home).in_use():
        assert Valkey(home).answers()


def test_committed_rows_survive_a_killed_database_and_a_reused_pid(home):
    server = Postgres(home)
    with server.in_use():
        query(server, "CREATE TABLE kept AS SELECT 7 AS value")
        os.kill(pid_of(server), signal.SIGKILL)
        assert wait_until(lambda: not server.is_running(), TIMEOUT_S)
        pid_file = home / "postgres" / "postmaster.pid"
        pid_file.write_text(f"{os.getpid()}\n" + pid_file.read_text().partition("\n")[2])
        server.ensure_running()
        assert query(server, "SELECT value FROM kept") == [(7,)]


def test_servers_are_private(home):
    postgres, valkey = Postgres(home), Valkey(home)
    with postgres.in_use(), valkey.in_use():
        for folder in (home, home / "postgres", postgres.socket_dir, valkey.socket_dir):
            assert stat.S_IMODE(folder.stat().st_mode) == 0o700
        assert query(postgres, "SHOW listen_addresses") == [("",)]
        assert psutil.Process(pid_of(valkey)).net_connections("inet") == []
        with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
            query(postgres, "SELECT 1", password="wrong")


def test_a_copy_of_a_running_home_does_not_join_the_original(home, tmp_path):
    original = Valkey(home)
    with original.in_use():
        prepare_home(tmp_path)
        for file in (home / "run").glob("valkey.*"):
            (tmp_path / "run" / file.name).write_bytes(file.read_bytes())
        with Valkey(tmp_path).in_use():
            assert Valkey(tmp_path).url != original.url
        assert original.answers()


def test_data_of_another_major_version_is_refused_untouched(tmp_path):
    prepare_home(tmp_path)
    (tmp_path / "postgres").mkdir()
    (tmp_path / "postgres" / "PG_VERSION").write_text("9.6\n")
    with pytest.raises(ServiceError, match="not a PostgreSQL"), Postgres(tmp_path).in_use():
        pass
    assert [file.name for file in (tmp_path / "postgres").iterdir()] == ["PG_VERSION"]


def test_a_failed_download_is_explained_and_not_taken_for_complete(tmp_path, monkeypatch):
    async def offline(prefix):
        prefix.mkdir()
        raise OSError("no route to host")

    monkeypatch.setenv("PARCELWATCH_CACHE", str(tmp_path))
    monkeypatch.setattr(programs, "_download", offline)
    for _ in range(2):
        with pytest.raises(ServiceError, match=r"no route to host\n.*needs the network"):
            programs.installed_prefix()
