"""Finds the GDAL and GEOS inside the pyogrio and shapely wheels, for GeoDjango.

None means that the package was built against the system's library, which Django finds itself.
"""

from pathlib import Path
from types import ModuleType


def gdal_library_path() -> str | None:
    # Importing pyogrio tells its GDAL where the bundled PROJ and GDAL data are. Django then
    # shares that loaded library.
    import pyogrio

    return _bundled_library(pyogrio, "libgdal")


def geos_library_path() -> str | None:
    # Importing shapely loads libgeos, which libgeos_c cannot find on its own.
    import shapely

    return _bundled_library(shapely, "libgeos_c")


def _bundled_library(package: ModuleType, name: str) -> str | None:
    folder = Path(package.__path__[0])
    linux, macos = folder.with_name(f"{folder.name}.libs"), folder / ".dylibs"
    found = [*linux.glob(f"{name}*.so*"), *macos.glob(f"{name}*.dylib")]
    return str(found[0]) if found else None
