"""The one way in which a raster is opened, so that no file can lead GDAL to another."""

import os
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from urllib.parse import urlsplit

import rasterio
import requests
from rasterio.errors import NotGeoreferencedWarning, RasterioError
from requests.adapters import HTTPAdapter, Retry

from parcelwatch.errors import InputError
from parcelwatch.imagery.scenes import Band

TIMEOUT_S = 60
RETRIES = 4
FIRST_RETRY_DELAY_S = 1.0
BLOCK_CACHE_BYTES = 128 * 2**20

WEB_SCHEMES = ("http://", "https://")
CDSE_BUCKET = "s3://eodata/"
CDSE_ENDPOINT = "eodata.dataspace.copernicus.eu"
PLANETARY_COMPUTER_HOST = "sentinel2l2a01.blob.core.windows.net"
PLANETARY_COMPUTER_TOKENS = (
    "https://planetarycomputer.microsoft.com/api/sas/v1/token/sentinel-2-l2a"
)
TOKEN_MARGIN = timedelta(minutes=15)  # a token must outlast the reading of one band

_tokens: dict[str, tuple[str, datetime]] = {}

# A raster without a place is reported as bad input instead.
warnings.filterwarnings("ignore", category=NotGeoreferencedWarning)


@contextmanager
def open_band(band: Band) -> Iterator[rasterio.DatasetReader]:
    """A failure to open the raster, or to read it inside the block, becomes an `InputError`."""
    name = without_secrets(band.address)
    options = {
        "GDAL_DISABLE_READDIR_ON_OPEN": "EMPTY_DIR",  # no sidecar files
        "GDAL_PAM_ENABLED": "NO",
        "GDAL_CACHEMAX": BLOCK_CACHE_BYTES,
        "GDAL_HTTP_TIMEOUT": TIMEOUT_S,
        "GDAL_HTTP_MAX_RETRY": RETRIES,
        "GDAL_HTTP_RETRY_DELAY": str(FIRST_RETRY_DELAY_S),
        "GDAL_HTTP_MERGE_CONSECUTIVE_RANGES": "YES",
        "GDAL_HTTP_MULTIRANGE": "SERIAL",  # parallel range requests are not retried
        # Otherwise a worker would remember a passing failure for as long as it lives.
        "CPL_VSIL_CURL_NON_CACHED": "/vsicurl/:/vsis3/",
        "AWS_S3_ENDPOINT": os.environ.get("AWS_S3_ENDPOINT", CDSE_ENDPOINT),
        "AWS_VIRTUAL_HOSTING": "FALSE",
    }
    try:
        with (
            rasterio.Env(**options),
            rasterio.open(_gdal_path(band.address), driver=band.driver) as dataset,
        ):
            if dataset.tags(ns="OVERVIEWS"):
                raise InputError(name, "it refers to another file for its overviews")
            yield dataset
    except (RasterioError, requests.RequestException) as error:
        cause = without_secrets(str(error.__cause__ or error))
        raise InputError(name, f"cannot be read: {cause}") from error


def without_secrets(text: str) -> str:
    """Drops the passwords and queries of addresses, since a query may hold a token."""
    return re.sub(r"(?<=://)[^/@\s]+@|\?[^\s'\"]*=[^\s'\"]*", "", text)


def patient_retries() -> Retry:
    """Backs off, and honours Retry-After. A search is safe to repeat even as a POST."""
    return Retry(
        total=RETRIES,
        backoff_factor=FIRST_RETRY_DELAY_S,
        status_forcelist=(429, 500, 502, 503, 504),
        allowed_methods=None,
        raise_on_status=False,
    )


def _gdal_path(address: str) -> str:
    if address.startswith(CDSE_BUCKET):
        # Without keys GDAL would go looking for them, on the network too.
        if not (os.environ.get("AWS_ACCESS_KEY_ID") and os.environ.get("AWS_SECRET_ACCESS_KEY")):
            raise InputError(
                address,
                "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY to your S3 keys "
                "for the Copernicus Data Space",
            )
        return "/vsis3/" + address.removeprefix("s3://")
    if not address.startswith(WEB_SCHEMES):
        return address
    parts = urlsplit(address)
    if parts.netloc == PLANETARY_COMPUTER_HOST:
        address = parts._replace(query=_token(PLANETARY_COMPUTER_TOKENS)).geturl()
    return f"/vsicurl/{address}"


def _token(service: str) -> str:
    if service not in _tokens or _tokens[service][1] < datetime.now(UTC) + TOKEN_MARGIN:
        with requests.Session() as session:
            session.mount(service, HTTPAdapter(max_retries=patient_retries()))
            reply = session.get(service, timeout=TIMEOUT_S)
        reply.raise_for_status()
        granted = reply.json()
        _tokens[service] = granted["token"], datetime.fromisoformat(granted["msft:expiry"])
    return _tokens[service][0]
