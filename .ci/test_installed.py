"""Installs Parcelwatch outside the checkout, as its users do, and tries it there."""

import csv
import re
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from tests.harness.service import Installation

CHECKOUT = Path(__file__).resolve().parents[1]
DEMO = CHECKOUT / "fixtures" / "demo"


def uv(*arguments):
    subprocess.run([sys.executable, "-m", "uv", "--quiet", *arguments], check=True)


@pytest.fixture(
    scope="module",
    params=[pytest.param(way, marks=pytest.mark.xdist_group(way)) for way in ("wheel", "git")],
)
def installed(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    if request.param == "wheel":
        uv("build", CHECKOUT, "--out-dir", folder)  # builds the wheel from the source archive
        (source,) = folder.glob("*.whl")
    else:
        source = f"git+{CHECKOUT.as_uri()}"
    venv = folder / "venv"
    uv("venv", "--python", sys.executable, venv)
    uv("pip", "install", "--python", venv, "--constraint", CHECKOUT / "requirements.lock", source)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        for variable in ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE"):
            patch.delenv(variable, raising=False)
        yield Installation(folder / "home", command=(venv / "bin" / "parcelwatch",))


def test_check_flags_some_claims(installed):
    result = installed.cli(
        "check", DEMO / "parcels.gpkg", DEMO / "signals.parquet", "-o", "out.csv"
    )
    assert result.returncode == 0, result.stderr
    with Path("out.csv").open(encoding="utf-8-sig") as file:
        verdicts = [row["verdict"] for row in csv.DictReader(file)]
    assert 0 < verdicts.count("doubtful") < verdicts.count("consistent")


def test_demo_serves_its_queue_and_the_map_with_its_scripts(installed):
    with (
        installed.serving("demo") as process,
        httpx.Client(
            base_url=installed.url, follow_redirects=True, trust_env=False, timeout=60
        ) as web,
    ):
        login = dict(re.findall(r"(Username|Password): (\S+)", installed.output))
        form = web.get("/")
        page = web.post(
            form.url,
            data={
                "username": login["Username"],
                "password": login["Password"],
                "csrfmiddlewaretoken": web.cookies["csrftoken"],
            },
        )
        assert page.url.path == "/admin/map/"
        assets = set(re.findall(r'"(/static/[^"]+)"', page.text))
        assert any("vendor/maplibre-gl/" in asset for asset in assets)
        assert any("vendor/uplot/" in asset for asset in assets)
        for asset in assets:
            assert web.get(asset).raise_for_status().content
        assert web.get("/api/v1/claims/", params={"verdict": "doubtful"}).json()["results"]
    assert process.returncode == 0
    assert "Traceback" not in installed.output
