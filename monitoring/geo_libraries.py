"""Finds the GDAL and GEOS inside the pyogrio and shapely wheels, for GeoDjango.

None means that the package was built against the system's library, which Django finds itself.
"""

import ctypes
import os
from importlib.metadata import distribution
from pathlib import Path

# This loads libgeos, which libgeos_c cannot find on its own, and must do so before GDAL's copy.
import shapely  # noqa: F401


def gdal_library_path() -> str | None:
    """Also tells that GDAL where its PROJ data are, as importing pyogrio (and pandas) would."""
    if library := _bundled_library("pyogrio", "libgdal"):
        # Not through PROJ_DATA, which the other PROJ versions in pyproj and rasterio read too.
        folders = (ctypes.c_char_p * 2)(os.fsencode(_folder("pyogrio") / "proj_data"), None)
        ctypes.CDLL(library).OSRSetPROJSearchPaths(folders)
    return library


def geos_library_path() -> str | None:
    return _bundled_library("shapely", "libgeos_c")


def _folder(package: str) -> Path:
    return Path(str(distribution(package).locate_file(package)))


def _bundled_library(package: str, name: str) -> str | None:
    folder = _folder(package)
    linux, macos = folder.with_name(f"{package}.libs"), folder / ".dylibs"
    found = [*linux.glob(f"{name}*.so*"), *macos.glob(f"{name}*.dylib")]
    return str(found[0]) if found else None
