import json
import sqlite3
import struct
import threading
import zipfile
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.request import urlopen

import geopandas as gpd
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import shapely

from parcelwatch.errors import InputError
from parcelwatch.readers import layers, xml_stream
from parcelwatch.readers.cells import texts
from parcelwatch.readers.columns import Column
from parcelwatch.readers.layers import read_layer
from parcelwatch.readers.report import Report

FIELD = shapely.Polygon([(11, 48), (12, 48), (12, 49)])
EAST_FIRST = "11 48 12 48 12 49 11 48"
NORTH_FIRST = "48 11 48 12 49 12 48 11"
EXPECTED = {"id": ["007"], "crop": ["Blé"]}
POINT = "<Point><coordinates>11,48</coordinates></Point>"


def read(path, layer=None, report=None):
    wanted = [Column(key, (key,)) for key in EXPECTED]
    return read_layer(path, wanted, report or Report("upload"), layer)


def values(layer):
    return {key: texts(cells).to_pylist() for key, cells in layer.cells.items()}


def refusal(path, **options):
    with pytest.raises(InputError) as raised:
        read(path, **options)
    return str(raised.value)


def register(crop="Blé"):
    return gpd.GeoDataFrame({"id": ["007"], "crop": [crop]}, geometry=[FIELD], crs=4326)


def polygon(srs="EPSG:4326", ring=f"<gml:posList>{EAST_FIRST}</gml:posList>"):
    named = f' srsName="{srs}"' if srs else ""
    return (
        f"<gml:Polygon{named}><gml:exterior><gml:LinearRing>{ring}</gml:LinearRing>"
        "</gml:exterior></gml:Polygon>"
    )


def gml(*shapes, crop="<crop>Blé</crop>", prolog="", root="", first=""):
    members = "".join(
        f'<member><Parcel gml:id="p{at}"><id>007</id>{crop}<at>{shape}</at></Parcel></member>'
        for at, shape in enumerate(shapes or [polygon()])
    )
    return (
        f'{prolog}<FeatureCollection xmlns:gml="http://www.opengis.net/gml/3.2" '
        'xmlns:xlink="http://www.w3.org/1999/xlink" xmlns:xi="http://www.w3.org/2001/XInclude" '
        f'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" {root}>'
        f"{first}{members}</FeatureCollection>"
    )


def kml(shape=POINT, first=""):
    return (
        f'<kml xmlns="http://www.opengis.net/kml/2.2"><Document>{first}<Folder><Placemark>'
        '<ExtendedData><Data name="id"><value>007</value></Data><SchemaData>'
        f'<SimpleData name="crop">Blé</SimpleData></SchemaData></ExtendedData>{shape}'
        "</Placemark></Folder></Document></kml>"
    )


@pytest.fixture
def upload(tmp_path):
    def write(text, zipped_as=None):
        path = tmp_path / "upload"
        if zipped_as:
            with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
                archive.writestr(zipped_as, text)
        else:
            path.write_text(text)
        return path

    return write


@pytest.mark.parametrize(
    ("name", "epsg", "hectares", "column", "first"),
    [
        ("at_2025.gpkg.zip", 31287, 57.97, "SNAR_BEZEICHNUNG", "MÄHWIESE/-WEIDE"),
        ("be_vlg_2023_gpkg.zip", 31370, 126.69, "GWSNAM_H", "Sorghum"),
        ("be_vlg_2023_fiboa.parquet", 31370, 126.69, "crop:name", "Wintertarwe"),
        ("cz_2024_shp.zip", 4258, 526.48, "PLOD_NAZE", "Dočasný travní porost"),
        ("de_bb_2025_shp.zip", 25833, 391.78, "code_bez", "Ackerland aus der"),
        ("dk_2026_shp.zip", 25832, 264.01, "Afgroede", "Poppel"),
        ("es_cat_2023_gpkg.zip", 25831, 237.24, "cultiu", "AGROSTIS"),
        ("fi_2023.gpkg", 3067, 231.95, "KASVIKOODI_SELITE_FI", "Luonnonhoitonurmi"),
        ("fr_2022.gpkg", 2154, 198.38, "code_cultu", "VRC"),
        ("ie_2024_gml.zip", 4258, 320.37, "specificLandUse", "Permanent Pasture"),
        ("lv_2024_wfs.xml", 3059, 484.95, "PRODUCT_DESCRIPTION", "Kvieši, vasaras"),
        ("nl_2023.gpkg", 28992, 63.23, "gewas", "Sloot"),
        ("pt_continente.gpkg", 3763, 19.43, "CUL_CODIGO", "006"),
        ("se_2023.geojson", 3006, 20.29, "grdkod_mar", "52"),
        ("sk_2024_shp.zip", 5514, 334.81, "PLODINA", "Ja?me? jarný"),
    ],
)
def test_national_registers(shared_data, name, epsg, hectares, column, first):
    path = shared_data / "parcels" / "register_samples" / name
    chosen = "Culturas_Aveiro" if name.startswith("pt") else None
    layer = read_layer(path, [Column("crop", (column,))], Report(name), chosen)
    outlines = gpd.GeoSeries(layer.geometry, crs=layer.crs)
    assert (len(outlines), outlines.crs.to_epsg()) == (10 if name.startswith("se") else 100, epsg)
    planar = outlines.to_crs(3035) if epsg == 4258 else outlines
    assert planar.area.sum() / 1e4 == pytest.approx(hectares, abs=0.005)
    assert values(layer)["crop"][0].startswith(first)


@pytest.mark.parametrize(
    ("srs", "ring"),
    [
        ("EPSG:4326", f"<gml:posList>{EAST_FIRST}</gml:posList>"),
        ("urn:ogc:def:crs:OGC:1.3:CRS84", f"<gml:posList>{EAST_FIRST}</gml:posList>"),
        ("urn:ogc:def:crs:EPSG::4326", f"<gml:posList>{NORTH_FIRST}</gml:posList>"),
        ("urn:x-ogc:def:crs:EPSG:6.9:4326", f"<gml:posList>{NORTH_FIRST}</gml:posList>"),
        ("http://www.opengis.net/def/crs/EPSG/0/4258", f"<gml:posList>{NORTH_FIRST}</gml:posList>"),
        ("EPSG:4326", '<gml:posList srsDimension="3">11 48 5 12 48 5 12 49 5</gml:posList>'),
        ("EPSG:4326", "<gml:pos>11 48</gml:pos><gml:pos>12 48</gml:pos><gml:pos>12 49</gml:pos>"),
        ("EPSG:4326", '<gml:coordinates decimal="," cs=";">11,0;48 12;48 12;49</gml:coordinates>'),
    ],
)
def test_gml_gives_longitude_first(upload, srs, ring):
    path = upload(gml(polygon(srs, ring), crop='<crop xlink:href="#1" xlink:title="Blé"/>'))
    layer = read(path)
    assert (values(layer), layer.feature_ids.to_pylist()) == (EXPECTED, ["p0"])
    assert layer.geometry[0].equals(FIELD)
    assert list(path.parent.iterdir()) == [path]


def test_gml_takes_its_crs_from_the_envelope_or_has_none(upload):
    envelope = '<gml:boundedBy><gml:Envelope srsName="EPSG:4258"/></gml:boundedBy>'
    assert read(upload(gml(polygon(None), first=envelope))).crs == "EPSG:4258"
    assert read(upload(gml(polygon(None)))).crs is None


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (gml(polygon(), polygon("EPSG:4258")), "several CRSs"),
        (gml(polygon(), polygon(ring="<gml:Arc/>")), "row 2: the outline has arcs"),
        (gml()[:-30], "broken at line 1"),
        (gml(first="<truncatedResponse/>"), "server reported a failure"),
        ("<a>" * 100, "nested more than 64"),
        ("id,crop\n1,rye\n", "longitude and latitude"),
        ("id,crop,lon,lat\n\n1,rye,east,48\n", "row 3: longitude 'east' is not a number"),
        ("id,crop,wkt\n1,a,SRID=4326;POINT(1 2)\n2,a,POINT(1 2)\n", "same SRID"),
    ],
    ids=lambda value: value[:20],
)
def test_unusable_files_are_refused_with_their_cause(upload, text, cause):
    assert cause in refusal(upload(text))


@pytest.mark.parametrize("zipped_as", [None, "doc.kml"])
def test_kml_prefers_the_outline_to_its_label(upload, zipped_as):
    ring = "<LinearRing><coordinates>{}</coordinates></LinearRing>".format
    hole = [(11.7, 48.1), (11.9, 48.1), (11.9, 48.3)]
    shape = (
        f"<MultiGeometry>{POINT}<Polygon><outerBoundaryIs>{ring('11,48,0 12, 48,0 12,49,0')}"
        f"</outerBoundaryIs><innerBoundaryIs>{ring('11.7,48.1 11.9,48.1 11.9,48.3')}"
        "</innerBoundaryIs></Polygon></MultiGeometry>"
    )
    layer = read(upload(kml(shape), zipped_as))
    assert (values(layer), layer.crs) == (EXPECTED, "OGC:CRS84")
    assert layer.geometry[0] == shapely.Polygon(FIELD.exterior, [hole])


@pytest.mark.parametrize(
    ("text", "geometry", "crs"),
    [
        (f'id,crop,WKT\n007,Blé,"{FIELD.wkt}"\n', FIELD, None),
        (f'id,crop,geom\n007,Blé,"SRID=4258;{FIELD.wkt}"\n', FIELD, "EPSG:4258"),
        (
            "Claims\n\nLat;Lon;id;crop\n48,125;11,5;007;Blé\n;;;\n",
            "POINT (11.5 48.125)",
            "OGC:CRS84",
        ),
        ("id\tcrop\tX\tY\n007\tBlé\t690000,5\t5300000\n", "POINT (690000.5 5300000)", None),
    ],
)
def test_tables(upload, text, geometry, crs):
    layer = read(upload(text))
    assert (values(layer), str(layer.geometry[0]), layer.crs) == (EXPECTED, str(geometry), crs)


def test_excel(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Claims"], ["id", "crop", "longitude", "latitude"], ["007", "Blé", 11.5, 48]):
        book.active.append(row)
    book.save(tmp_path / "p.xlsx")
    layer = read(tmp_path / "p.xlsx")
    assert (values(layer), layer.geometry[0]) == (EXPECTED, shapely.Point(11.5, 48))
    assert list(layer.rows) == [3]


@pytest.mark.parametrize(
    ("key", "mark"), [("fiboa", {"fiboa_version": "0.2.0"}), ("collection", {"schemas": {}})]
)
def test_fiboa_constants_count_as_columns(tmp_path, upload, key, mark):
    frame, collection = register().drop(columns="crop"), mark | {"crop": "Blé", "id": "all"}
    frame.to_parquet(path := tmp_path / "p.parquet")
    table = pq.read_table(path)
    metadata = table.schema.metadata | {key: json.dumps(collection)}
    pq.write_table(table.replace_schema_metadata(metadata), path)
    assert values(read(path)) == EXPECTED
    assert values(read(upload(json.dumps(json.loads(frame.to_json()) | collection)))) == EXPECTED


@pytest.mark.parametrize(
    ("crop", "encoding", "cpg", "warned"),
    [
        ("Ječmen", "UTF-8", None, False),
        ("Ječmen", "UTF-8", "1252", False),
        ("Ječmen", "CP1250", "1250", False),
        ("Ječmen", "CP1250", "ANSI 1250\r\n", False),
        ("Œillette à", "CP1252", None, True),
        ("Blé", "CP1252", "UTF-8", True),
    ],
)
def test_shapefile_encodings(tmp_path, crop, encoding, cpg, warned):
    register(crop).to_file(tmp_path / "p.shp", encoding=encoding)
    (tmp_path / "p.cpg").unlink()
    if cpg:
        (tmp_path / "p.cpg").write_text(cpg)
    report = Report("p.shp")
    assert values(read(tmp_path / "p.shp", report=report))["crop"] == [crop]
    assert bool(report.warnings) == warned


def test_the_only_filled_layer_is_chosen(tmp_path):
    path = tmp_path / "p.gpkg"
    register().iloc[:0].to_file(path, layer="empty")
    register().to_file(path, layer="north")
    assert read(path).feature_ids.to_pylist() == [1]
    register().to_file(path, layer="south")
    assert "one of 'north', 'south' with" in refusal(path)


@pytest.mark.parametrize(
    ("module", "limit", "value", "cause"),
    [
        (layers, "MAX_FEATURES", 1, "more than 1 features"),
        (layers, "MAX_LAYER_BYTES", 100_000, "the unzipped data"),
        (xml_stream, "MAX_XML_BYTES", 100_000, "this XML file"),
        (xml_stream, "MAX_FEATURE_BYTES", 100_000, "limit for one feature"),
        (xml_stream, "MAX_FEATURE_ELEMENTS", 5, "more than 5 XML elements"),
    ],
)
def test_limits(upload, monkeypatch, module, limit, value, cause):
    path = upload(gml(polygon(), polygon(), first=" " * 1_000_000), "p.gml")
    assert len(read(path).geometry) == 2
    monkeypatch.setattr(module, limit, value)
    assert cause in refusal(path)


@pytest.fixture(scope="module")
def server():
    """The address of a local server, and the requests that reach it."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()

        def log_message(self, *words):
            requests.append(words)

    with HTTPServer(("127.0.0.1", 0), Handler) as listening:
        threading.Thread(target=listening.serve_forever, args=[0.01]).start()
        address = f"http://127.0.0.1:{listening.server_port}/canary"
        urlopen(address).close()
        assert requests.pop()
        yield address, requests
        listening.shutdown()


POINTERS = {
    "entity": gml(crop="<crop>&x;</crop>", prolog='<!DOCTYPE a [<!ENTITY x SYSTEM "TARGET">]>'),
    "dtd": gml(prolog='<!DOCTYPE a SYSTEM "TARGET">'),
    "xinclude": gml(first='<xi:include href="TARGET"/>'),
    "schema": gml(
        root='xsi:schemaLocation="urn:a TARGET?SERVICE=WFS&amp;REQUEST=DescribeFeatureType"'
    ),
    "xlink": gml(first='<member xlink:href="TARGET#p0"/>'),
    "srs": gml(polygon("TARGET")),
    "network link": kml(first="<NetworkLink><Link><href>TARGET</href></Link></NetworkLink>"),
    "vrt": '<OGRVRTDataSource><OGRVRTLayer name="Parcel"><SrcDataSource>TARGET</SrcDataSource>'
    "</OGRVRTLayer></OGRVRTDataSource>",
}


@pytest.mark.parametrize("kind", POINTERS)
@pytest.mark.parametrize("zipped_as", [None, "p.gml"])
def test_nothing_that_xml_names_is_read(tmp_path, upload, server, kind, zipped_as):
    address, requests = server
    canary = tmp_path / "canary.gml"
    canary.write_text(gml(crop="<crop>SECRET</crop>"))
    for target in (str(canary), canary.as_uri(), address):
        path = upload(POINTERS[kind].replace("TARGET", target), zipped_as)
        if kind in ("entity", "dtd", "vrt"):
            assert ("is not a" if kind == "vrt" else "DOCTYPE") in refusal(path)
        else:
            assert values(read(path)) == EXPECTED
    assert not requests


def test_zip_paths_and_links_stay_inside(tmp_path, upload):
    canary = tmp_path / "canary.gml"
    canary.write_text(secret := gml(crop="<crop>SECRET</crop>"))
    for name in (str(canary), f"../..{canary}"):
        assert values(read(upload(gml(), name))) == EXPECTED
    assert canary.read_text() == secret
    link = zipfile.ZipInfo("p.gml")
    link.external_attr = 0o120777 << 16
    assert "no column 'wkt'" in refusal(upload(str(canary), link))


def test_a_virtual_table_is_not_opened(tmp_path):
    register("SECRET").to_file(canary := tmp_path / "canary.gpkg")
    register().to_file(path := tmp_path / "p.gpkg")
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("PRAGMA writable_schema = ON")
        sql = f"CREATE VIRTUAL TABLE v USING VirtualOGR('{canary}')"
        database.execute("INSERT INTO sqlite_master VALUES ('table', 'v', 'v', 0, ?)", [sql])
        database.execute("UPDATE gpkg_geometry_columns SET table_name = 'v'")
    assert "'v' is a view or a virtual table" in refusal(path)


def save_wkb(path, blobs, **about):
    geo = {"primary_column": "at", "columns": {"at": {"encoding": "WKB", **about}}}
    table = pa.table({"at": blobs, "id": ["007"] * len(blobs), "crop": ["Blé"] * len(blobs)})
    pq.write_table(table.replace_schema_metadata({"geo": json.dumps(geo)}), path)
    return path


def test_endlessly_nested_geometry_is_broken_and_no_crash(tmp_path, upload):
    fine = shapely.force_3d(shapely.MultiPolygon([FIELD.segmentize(0.001), FIELD]), 5)
    nested = struct.pack("<BII", 1, 7, 1) * 200_000 + FIELD.wkb
    blobs = [nested, fine.wkb, shapely.to_wkb(fine, flavor="iso", byte_order=0)]
    assert list(read(save_wkb(tmp_path / "p.parquet", blobs)).geometry) == [None, fine, fine]
    wkt = "GEOMETRYCOLLECTION(" * 5_000 + "POINT(1 2)" + ")" * 5_000
    assert list(read(upload(f"id,crop,wkt\n1,rye,{wkt}\n")).geometry) == [None]


def test_a_crs_cannot_name_a_file(tmp_path):
    proj = f"+proj=longlat +ellps=bessel +nadgrids={tmp_path}/canary.gsb"
    wkt = register().crs.to_wkt("WKT1_GDAL")[:-1] + f',EXTENSION["PROJ4","{proj}"]]'
    for name in ("p.shp", "p.gpkg"):
        register().to_file(tmp_path / name)
    (tmp_path / "p.prj").write_text(wkt)
    with closing(sqlite3.connect(tmp_path / "p.gpkg")) as database, database:
        database.execute("UPDATE gpkg_spatial_ref_sys SET definition = ?", [wkt])
    save_wkb(tmp_path / "p.parquet", [FIELD.wkb], crs=proj)
    for name in ("p.shp", "p.gpkg", "p.parquet"):
        assert "CRS names another file" in refusal(tmp_path / name)
