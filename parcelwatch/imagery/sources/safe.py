"""Sentinel-2 L2A products as ESA packs them: SAFE folders, and zips that are read in place."""

import re
import struct
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path, PurePosixPath

from defusedxml import ElementTree

from parcelwatch.errors import InputError
from parcelwatch.imagery.rasters import open_band
from parcelwatch.imagery.scenes import Band, Scene
from parcelwatch.imagery.sources.search import (
    COLOURS,
    QUANTIFICATION,
    Search,
    baseline_in,
    fingerprinted,
    footprint,
    offset_of,
    solar_day,
)

METADATA = "MTD_MSIL2A.xml"
MAX_METADATA_BYTES = 5 * 2**20
MAX_BAND_BYTES = 2**30
DRIVERS = {".jp2": "JP2OpenJPEG", ".tif": "GTiff", ".tiff": "GTiff"}
BAND_IDS = {"blue": "1", "green": "2", "red": "3", "nir": "7"}
ENDINGS = {role: f"_{band}_10m" for role, band in COLOURS.items()} | {"mask": "_SCL_20m"}


@dataclass(frozen=True)
class _Product:
    path: Path  # the folder or the zip
    name: str
    members: list[str]
    prefix: str  # makes a member's name an address
    read: Callable[[str], bytes]


def is_product(folder: Path) -> bool:
    return folder.suffix.upper() == ".SAFE" or (folder / "GRANULE").is_dir()


def folder_scenes(folder: Path, search: Search) -> list[Scene]:
    def read(member: str) -> bytes:
        with (folder / member).open("rb") as file:
            return file.read(MAX_METADATA_BYTES)

    members = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.*"))
    return _scenes(_Product(folder, folder.stem, members, f"{folder}/", read), search)


def zip_scenes(path: Path, search: Search) -> list[Scene]:
    """A zip may hold several products, or something else, such as a register."""

    def read(member: str) -> bytes:
        with archive.open(member) as file:
            return file.read(MAX_METADATA_BYTES)

    scenes = []
    try:
        with zipfile.ZipFile(path) as archive:
            for root, members in _zipped_products(path, archive).items():
                product = _Product(path, Path(root or path).stem, members, f"/vsizip/{path}/", read)
                with search.attempt(path):
                    scenes += _scenes(product, search)
    except (zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise InputError(str(path), f"the zip is damaged or half copied: {error}") from error
    return scenes


def _zipped_products(path: Path, archive: zipfile.ZipFile) -> dict[str, list[str]]:
    products = defaultdict(list)
    for member in archive.infolist():
        name = member.filename
        if name.startswith("/") or ".." in re.split(r"[/\\]", name):
            raise InputError(str(path), f"the member {name!r} points outside the zip")
        if member.file_size > MAX_BAND_BYTES:
            raise InputError(str(path), f"{name!r} unzips to more than the limit of 1 GB")
        found = re.match(rf"(|.*?/)(GRANULE/.+|{METADATA})$", name)
        if found and not name.startswith("__MACOSX"):
            products[found[1]].append(name)
    return products


def _scenes(product: _Product, search: Search) -> list[Scene]:
    where = str(product.path)
    if "MSIL1C" in product.name:
        raise InputError(where, "it is a Level-1C product, without a cloud mask; use Level-2A")
    files = _band_files(product)
    sensed, baseline, quantification, offsets = _metadata(product, files["red"])
    zone = re.search(r"T(\d\d)[A-Z]{3}_", PurePosixPath(files["red"]).name)
    day = solar_day(sensed, int(zone[1]) * 6 - 183 if zone else 0)
    if not search.wants_day(day):
        return []

    bands = {}
    for role, member in files.items():
        address, driver = product.prefix + member, DRIVERS[Path(member).suffix.lower()]
        if role == "mask":
            bands[role] = Band(address, driver)
        else:
            offset = offsets[role] if search.offset_dn is None else search.offset_dn
            bands[role] = Band(address, driver, 1, 1 / quantification, offset / quantification, 0)
    with open_band(bands["red"]) as dataset:
        if not search.wants_place(footprint(dataset)):
            return []
    on_disk = [product.path]
    if product.path.is_dir():
        on_disk = [product.path / member for member in files.values()]
        for file in on_disk:
            require_whole(file)
    scene = Scene(
        product.name,
        day,
        sensed,
        baseline,
        red=bands["red"],
        nir=bands["nir"],
        mask=bands["mask"],
        green=bands.get("green"),
        blue=bands.get("blue"),
    )
    return [fingerprinted(scene, on_disk)]


def _band_files(product: _Product) -> dict[str, str]:
    files: dict[str, str] = {}
    for member in product.members:
        path = PurePosixPath(member)
        if path.suffix.lower() in DRIVERS and not path.name.startswith("."):
            files |= {role: member for role, end in ENDINGS.items() if path.stem.endswith(end)}
    if missing := [ENDINGS[role][1:] for role in ("red", "nir", "mask") if role not in files]:
        raise InputError(str(product.path), f"the product lacks {' and '.join(missing)}")
    return files


def _metadata(product: _Product, red_file: str) -> tuple[datetime, float, float, dict[str, float]]:
    """The time, baseline, quantification and offsets: from the XML, or else from the names."""
    stated: dict[str, str] = {}
    try:
        for member in product.members:
            if PurePosixPath(member).name == METADATA:
                for element in ElementTree.fromstring(product.read(member)).iter():
                    key = element.tag.removeprefix("L2A_") + element.get("band_id", "")
                    stated[key] = (element.text or "").strip()
        stamp = re.search(r"\d{8}T\d{6}", f"{product.name} {red_file.rpartition('/')[2]}")
        time = stated.get("PRODUCT_START_TIME") or (stamp and stamp[0])
        baseline = float(stated.get("PROCESSING_BASELINE") or baseline_in(product.name) or 0)
        sensed = datetime.fromisoformat(time.removesuffix("Z") + "Z") if time else None
        quantification = float(stated.get("BOA_QUANTIFICATION_VALUE", QUANTIFICATION))
        offsets = {
            role: float(stated.get(f"BOA_ADD_OFFSET{band_id}", offset_of(baseline)))
            for role, band_id in BAND_IDS.items()
        }
    except (ElementTree.ParseError, ValueError) as error:
        raise InputError(str(product.path), f"{METADATA} cannot be used: {error}") from error
    if not sensed or not baseline or not quantification > 0:
        raise InputError(
            str(product.path),
            f"its time, scale or offset is unknown; restore {METADATA} or the product's name",
        )
    return sensed, baseline, quantification, offsets


def require_whole(path: Path) -> None:
    """A raster that was cut short still opens, and would fail only when it is measured."""
    driver = DRIVERS[path.suffix.lower()]
    if not (_tiff_is_whole(path) if driver == "GTiff" else _jpeg2000_is_whole(path)):
        raise InputError(str(path), "the file is damaged or half copied")


def _tiff_is_whole(path: Path) -> bool:
    with open_band(Band(str(path), "GTiff")) as dataset:
        height, width = dataset.block_shapes[-1]
        last = f"{(dataset.width - 1) // width}_{(dataset.height - 1) // height}"
        end = sum(
            int(dataset.get_tag_item(f"BLOCK_{item}_{last}", "TIFF", dataset.count) or 0)
            for item in ("OFFSET", "SIZE")
        )
    return end <= path.stat().st_size


def _jpeg2000_is_whole(path: Path) -> bool:
    size, position = path.stat().st_size, 0
    with path.open("rb") as file:
        while position + 16 <= size:
            file.seek(position)
            length, kind, long_length = struct.unpack(">I4sQ", file.read(16))
            position += {0: size - position, 1: max(long_length, 16)}.get(length, length)
            if kind == b"jp2c" and position <= size:
                file.seek(position - 2)
                return file.read(2) == b"\xff\xd9"  # the end of the code stream
    return False
