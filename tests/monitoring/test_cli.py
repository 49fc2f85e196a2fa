import re
import subprocess
import sys

from tests.harness.service import Installation

HEAVY_LIBRARIES = {"django", "celery", "numpy", "pandas", "numba", "psycopg", "rattler"}


def test_help_lists_the_commands_without_loading_heavy_libraries():
    result = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "monitoring", "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & HEAVY_LIBRARIES
    for command in ("demo", "serve", "check", "import", "key", "manage", "test"):
        assert command in result.stdout


def test_version(tmp_path):
    assert re.fullmatch(
        r"parcelwatch \d+\.\d+\S*\n", Installation(tmp_path).cli("--version").stdout
    )


def test_bad_input_is_one_message_and_needs_no_home(tmp_path):
    broken = tmp_path / "broken.csv"
    broken.write_text("a,b\n1,2\n")
    home = tmp_path / "home"
    result = Installation(home).cli("check", broken, broken, "-o", tmp_path / "out.csv")
    assert result.returncode == 2
    assert "broken.csv" in result.stderr
    assert "Traceback" not in result.stderr
    assert not home.exists()
