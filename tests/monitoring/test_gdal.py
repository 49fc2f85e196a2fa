"""GDAL's own clients, against the real service."""

import pyogrio
import pytest
from pyogrio.errors import DataSourceError

from tests.harness.farmland import PARCELS, WRONG, register

SET_UP = """
from tests.harness.agency import Agency, Role, create_key, register
agency = Agency("surveyors")
agency.load("parcels", register())
print(create_key(agency.actor, Role.INSPECTOR)[1])
"""
TILE = "12/2173/1423"


def test_features_and_tiles_open_with_a_key(running_service, monkeypatch):
    key = running_service.shell(SET_UP)
    service = f"OAPIF:{running_service.url}/ogc/"
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with pytest.raises(DataSourceError, match="401"):
        pyogrio.list_layers(service)

    monkeypatch.setenv("GDAL_HTTP_AUTH", "BEARER")
    monkeypatch.setenv("GDAL_HTTP_BEARER", key)
    names = [name for name, _geometry in pyogrio.list_layers(service)]
    assert names == ["claims", "parcels", "risks", "stations", "probes", "alerts"]
    claims = pyogrio.read_dataframe(service, layer="claims", PAGE_SIZE=30).set_index("parcel_id")
    expected = register().set_index("parcel_id")
    assert claims.crop.to_dict() == expected.crop.to_dict()
    assert claims.geometry[WRONG].hausdorff_distance(expected.geometry[WRONG]) < 1e-7
    assert claims.wrong_probability.dtype == float  # although none has been scored
    assert (
        len(pyogrio.read_dataframe(service, layer="parcels", bbox=(11, 48, 11.004, 48.0005))) == 2
    )
    assert len(pyogrio.read_dataframe(service, layer="claims", where="crop = 'wheat'")) == 41

    monkeypatch.setenv("GDAL_DISABLE_READDIR_ON_OPEN", "EMPTY_DIR")
    tile = pyogrio.read_dataframe(f"MVT:{running_service.url}/tiles/claims/{TILE}.mvt")
    assert len(tile) == PARCELS
    drawn = tile.set_index("parcel_id").to_crs(4326).geometry[WRONG]
    assert drawn.hausdorff_distance(expected.geometry[WRONG]) < 1e-4
