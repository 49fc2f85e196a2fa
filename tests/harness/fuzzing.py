"""Feeds mutated synthetic files to the readers, under caps on memory and time.

    python -m tests.harness.fuzzing FOLDER FIRST_SEED LAST_SEED

Each seed mutates every sample once. An input that gives neither a result nor an `InputError` is
printed and kept in FOLDER. After a crash or a hang, the input is the `upload` left there.
"""

import faulthandler
import io
import json
import random
import re
import resource
import sys
import traceback
import warnings
import zipfile
from pathlib import Path

import geopandas as gpd
import pandas as pd
import shapely

from parcelwatch.errors import InputError
from parcelwatch.readers.crop_groups import read_crop_groups
from parcelwatch.readers.cycle_labels import read_labels
from parcelwatch.readers.loggers import read_readings
from parcelwatch.readers.parcels import read_parcels
from parcelwatch.readers.preview import preview_register
from parcelwatch.readers.report import Report
from parcelwatch.readers.rust_records import read_scouting, read_sites
from parcelwatch.readers.signals import read_signals
from parcelwatch.readers.soil_records import Records
from parcelwatch.weather.station import read_station

MAX_MEMORY_BYTES = 4 << 30
MAX_SECONDS_PER_INPUT = 30
TOKEN = re.compile(rb"[\w.+-]+")
ODD_VALUES = [
    *b"0 -1 1e308 1e999 -1e30 nan inf null true [] {} [[]] 99999999999999999999 4294967296".split(),
    *b"0000-00-00 9999-12-31 0001-01-01 1970-01-01 2024-02-30 24:61 +99:99 1,5 % ' < &#0;".split(),
    *(text.encode() for text in ("", " ", '"', '""', "\n", "\r", "\0", ";", "٣", "²", "İ")),
    *(b"\xff\xfe", b"\\ud800", b"9" * 5000, b"[" * 2000),
]
READERS = {
    "register": read_parcels,
    "preview": lambda path: preview_register(path, name="upload"),
    "signals": read_signals,
    "logger": lambda path: read_readings(path, timezone="Europe/Madrid"),
    "station": read_station,
    "groups": read_crop_groups,
    "labels": lambda path: read_labels(path, timezone="Europe/Madrid"),
    "irrigations": Records(["a"], "Europe/Madrid").irrigations,
    "sites": lambda path: read_sites(path, Report("upload")),
    "scouting": lambda path: read_scouting(path, Report("upload")),
}
TABLES = {
    "signals long": "parcel_id,date,ndvi\na,2024-05-03,0.2\na,2024-05-17,0.5\nb,2024-05-03,0.7\n",
    "signals wide": "parcel_id,2024-05-03,2024-05-17\na,0.2,0.5\nb,0.7,0.6\n",
    "logger station": "time,temperature (°C),humidity (%),rain (mm)\n"
    + "".join(f"17/05/2024 0{hour}:00,1{hour}.5,8{hour},0.2\n" for hour in range(4)),
    "logger probe": "probe_id,time,depth_cm,moisture\n"
    + "".join(f"a,2024-05-17T0{hour}:00:00Z,10,2{hour}.5\n" for hour in range(4)),
    "groups": "crop,group\n007,cereal\nrye,cereal\n",
    "labels": "probe,time,verdict\na,2024-05-03 12:00,valid\na,2024-05-17 12:00,invalid\n",
    "irrigations": "probe,start,end\na,2024-05-03 12:00,2024-05-03T14:00+02:00\n",
    "sites": "parcel_id,density,shade,ph,coffee\na,5000,25%,5.5,yes\nb,6000,40%,6,no\n",
    "scouting": "parcel_id,date,leaves_inspected,leaves_with_rust,lon,lat\n"
    "a,2024-05-03,60,6,-76.5,2.5\nb,2024-05-17,50,0,-76.6,2.4\n",
}


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def undated(content):
    """The time of writing would make the same seed give other inputs."""
    return re.sub(rb"20\d\d-\d\d-\d\dT[\d:]{8}(?=(\.\d+)?Z)", b"2024-01-01T00:00:00", content)


def workbook(table):
    buffer = io.BytesIO()
    table.to_excel(buffer, index=False, engine="xlsxwriter")
    parts = unzipped(buffer.getvalue())
    parts["docProps/core.xml"] = undated(parts["docProps/core.xml"])
    return zipped({name: part for name, part in parts.items() if "theme" not in name})


def registers(folder):
    outlines = [shapely.box(11, north, 11.001, north + 0.001) for north in (48, 48.01)]
    columns = {"parcel_id": ["a", "b"], "crop": ["rye", "oats"]}
    frame = gpd.GeoDataFrame(columns, geometry=outlines, crs=4326)
    for driver in ("GPKG", "GeoJSON", "GML", "KML"):
        path = folder / f"register.{driver.lower()}"
        frame.to_file(path, driver=driver)
        yield path.suffix[1:], undated(path.read_bytes())
    frame.to_file(folder / "register.shp")
    parts = (folder / f"register.{suffix}" for suffix in ("shp", "shx", "dbf", "prj", "cpg"))
    yield "shapefile", zipped({part.name: part.read_bytes() for part in parts})
    frame.to_parquet(folder / "register.parquet")
    yield "parquet", (folder / "register.parquet").read_bytes()
    wkt = [f"SRID=4326;{outline.wkt}" for outline in outlines]
    yield "wkt", pd.DataFrame(columns | {"wkt": wkt}).to_csv(index=False).encode()
    yield "xlsx", workbook(pd.DataFrame(columns | {"lon": [11, 11.1], "lat": [48, 48.1]}))


def samples(folder):
    """By name, whose first word is the reader."""
    found = {name: text.encode() for name, text in TABLES.items()}
    for name in ("signals long", "signals wide", "logger probe"):
        table = pd.read_csv(io.StringIO(TABLES[name]))
        found |= {f"{name} xlsx": workbook(table), f"{name} parquet": table.to_parquet()}
    place = {"latitude": 39.5, "longitude": -0.4, "altitude": 20, "timezone": "Europe/Madrid"}
    found["station"] = json.dumps(place).encode()
    for kind, content in registers(folder):
        found |= {f"register {kind}": content, f"preview {kind}": content}
    return found


def mutated(content, rng):
    if content.startswith(b"PK") and rng.random() < 0.8:  # or checksums would catch everything
        members = unzipped(content)
        name = rng.choice([name for name in members if not name.startswith("docProps")])
        return zipped(members | {name: mutated(members[name], rng)})
    data = bytearray(content)
    for _ in range(rng.choice([1, 1, 2, 4])):
        tokens = [token.span() for token in TOKEN.finditer(bytes(data))] or [(0, 0)]
        (start, end), other = rng.choice(tokens), slice(*rng.choice(tokens))
        at = min(len(data), start + rng.randrange(16))
        edits = [
            *[(slice(start, end), rng.choice(ODD_VALUES))] * 4,
            *[(slice(at, at + 1), rng.randbytes(1))] * 2,
            (slice(at, at + 4), rng.choice([b"\xff\xff\xff\x7f", b"\xff" * 4, bytes(4)])),
            (slice(start, end), data[other]),
            (slice(at, at), data[at : at + rng.randrange(80)]),
            (slice(at, rng.choice([at + rng.randrange(40), None])), b""),
        ]
        if b"\0" in content:  # a change of length would spoil every offset after it
            edits = [(slice(place.start, place.start + len(new)), new) for place, new in edits[3:]]
        place, new = rng.choice(edits)
        data[place] = new
    return bytes(data)


def main(folder, seeds):
    resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    faulthandler.enable()
    warnings.simplefilter("ignore")
    folder.mkdir(exist_ok=True)
    upload, counts = folder / "upload", {"read": 0, "refused": 0, "failed": 0}
    for name, content in samples(folder).items():
        read = READERS[name.split()[0]]
        upload.write_bytes(content)
        read(upload)  # a sample that is refused as it is would test little
        for seed in seeds:
            upload.write_bytes(mutated(content, random.Random(f"{name} {seed}")))
            faulthandler.dump_traceback_later(MAX_SECONDS_PER_INPUT, exit=True)
            try:
                read(upload)
                counts["read"] += 1
            except InputError:
                counts["refused"] += 1
            except BaseException:  # a panic in a Rust library is no Exception
                counts["failed"] += 1
                kept = upload.rename(folder / f"{name} {seed}")
                print(kept, traceback.format_exc(), sep="\n", file=sys.stderr)
    print(json.dumps(counts))
    return bool(counts["failed"])


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), range(int(sys.argv[2]), int(sys.argv[3]) + 1)))
