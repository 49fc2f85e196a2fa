import csv
import io

import geopandas as gpd
import pytest
from python_calamine import CalamineWorkbook

from core.actors import Role
from parcels import exports
from tests.harness.agency import Agency, rows
from tests.harness.farmland import PARCELS, WRONG, register

pytestmark = pytest.mark.filterwarnings(
    "ignore:.*load_merged_cells", "ignore:.*non conformant file extension"
)  # read from memory

URL = "/api/v1/claims/export/"
FORMATS = ["csv", "xlsx", "gpkg"]
AWKWARD = ["=1+1", "@SUM(A1)", "<r><t>a & b</t></r>", "1-2", "1E5", 'Peña, "alta"']


def download(client, kind, query=""):
    response = client.get(f"{URL}?as={kind}&{query}")
    assert response.status_code == 200, response.content
    assert f'attachment; filename="claims.{kind}"' == response["Content-Disposition"]
    return io.BytesIO(b"".join(response.streaming_content))


def exported(client, kind, query=""):
    file = download(client, kind, query)
    if kind == "csv":
        return list(csv.DictReader(io.StringIO(file.read().decode())))
    if kind == "gpkg":
        return gpd.read_file(file).to_dict("records")
    header, *body = CalamineWorkbook.from_filelike(file).get_sheet_by_index(0).to_python()
    return [dict(zip(header, row, strict=True)) for row in body]


def test_exports_hold_what_the_list_holds(agency, monkeypatch):
    monkeypatch.setattr(exports, "BATCH_ROWS", 30)
    client = agency.client()
    for query in "", "verdict=consistent", "status=doubtful", "crop=rye":
        listed = rows(client, f"/api/v1/claims/?{query}")
        for kind in FORMATS:
            found = exported(client, kind, query)
            assert [(row["parcel_id"], row["reason"]) for row in found] == [
                (row["parcel_id"], row["reason"]) for row in listed
            ]
    (wrong,) = exported(client, "gpkg", f"parcel_id={WRONG}")
    assert wrong["geometry"].equals(register().geometry[int(WRONG)])
    assert wrong["wrong_probability"] == agency.claim(WRONG)["wrong_probability"]


def test_text_stays_text(empty):
    parcels = register().head(len(AWKWARD))
    empty.load("parcels", parcels.assign(crop=AWKWARD))
    for kind in FORMATS:
        found = exported(empty.client(), kind)
        expected = ["'=1+1", "'@SUM(A1)", *AWKWARD[2:]] if kind == "csv" else AWKWARD
        assert {row["parcel_id"]: row["crop"] for row in found} == dict(
            zip(parcels.parcel_id, expected, strict=True)
        )


def test_exports_obey_the_access_rules(agency, client):
    farmer, stranger = agency.client(Role.FARMER, "North"), Agency("other").client()
    for kind in FORMATS:
        own = exported(farmer, kind)
        assert {(row["holding_name"], row["status"]) for row in own} == {("North", "pending")}
        assert not any(isinstance(row["reason"], str) and row["reason"] for row in own)
        assert exported(stranger, kind) == []
    assert client.get(URL).status_code == 401


@pytest.mark.parametrize(
    ("query", "cause"),
    [("as=xlsx", f"these filters give {PARCELS}"), ("as=pdf", "csv"), ("status=odd", "status")],
)
def test_refusals_name_their_cause(empty, monkeypatch, query, cause):
    empty.load("parcels", register())
    monkeypatch.setattr(exports, "EXCEL_MAX_CLAIMS", PARCELS - 1)
    response = empty.client().get(f"{URL}?{query}")
    assert response.status_code == 400
    assert cause in response.json()["detail"]
