"""Downloads the servers' programs from conda-forge, once per user."""

import hashlib
import os
import platform
import shutil
import sys
from pathlib import Path

from monitoring.errors import ServiceError
from monitoring.home import cache_dir
from monitoring.locks import locked

# A data directory opens only under the major version that made it.
POSTGRESQL_MAJOR = 18
# Earlier builds of PostGIS lack protobuf-c, without which they cannot draw vector tiles.
PACKAGES = (f"postgresql {POSTGRESQL_MAJOR}.*", "postgis >=3.6.3,<4", "valkey-server >=8,<10")


def installed_prefix() -> Path:
    """The folder whose bin/ holds the programs."""
    wanted = hashlib.sha256(repr((PACKAGES, platform.machine())).encode()).hexdigest()[:8]
    prefix = cache_dir() / f"servers-{wanted}"
    if not (prefix / "complete").exists():
        # The programs hold no secret, and root runs PostgreSQL as another user.
        umask = os.umask(0o022)
        try:
            _install_once(prefix)
        finally:
            os.umask(umask)
    return prefix


def _install_once(prefix: Path) -> None:
    import asyncio

    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        lock = locked(prefix.parent / "install.lock")
    except OSError as error:
        raise ServiceError(
            f"Cannot install the database in {prefix.parent}: {error.strerror}. "
            "Set PARCELWATCH_CACHE to a folder that you can write to."
        ) from error
    with lock:
        if (prefix / "complete").exists():
            return
        print("Downloading PostGIS and Valkey (about 100 MB, only once) ...", file=sys.stderr)
        shutil.rmtree(prefix, ignore_errors=True)
        try:
            asyncio.run(_download(prefix))
        except Exception as error:  # rattler's errors share no narrower base
            raise ServiceError(
                f"Could not download PostGIS and Valkey from conda-forge: {error}\n"
                "The first start needs the network. To use your own servers instead, "
                "set DATABASE_URL and REDIS_URL."
            ) from error
        (prefix / "complete").touch()


async def _download(prefix: Path) -> None:
    from rattler import Gateway, VirtualPackage, install, solve

    downloads = prefix.parent / "downloads"
    records = await solve(
        ["conda-forge"],
        PACKAGES,
        gateway=Gateway(cache_dir=downloads / "index"),
        virtual_packages=VirtualPackage.detect(),
    )
    await install(
        records, prefix, cache_dir=downloads / "packages", show_progress=sys.stderr.isatty()
    )
